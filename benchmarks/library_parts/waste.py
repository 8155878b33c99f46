"""Code that wastes a known share of a function's time, in each language.

Most tools report the mean of many calls, so there a call is made twice now and then. pytest-benchmark and vitest report
the median call, so there each call ends in a busy wait.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Waste:
    file: str
    code: str
    after: str = ""  # The text that the code follows. If there is none, it ends the file.

    def added_to(self, files):
        """Return the one file that changes."""
        text = files[self.file].decode()
        place = len(text)
        if self.after:
            place = text.index(self.after) + len(self.after)
        return {self.file: (text[:place] + self.code + text[place:]).encode()}


_PYTHON = """

def wasteful_{function}(*arguments, function={function}, **options):
    from time import thread_time

    began = thread_time()
    result = function(*arguments, **options)
    end = began + (thread_time() - began) * {one_in} / ({one_in} - 1)
    while thread_time() < end:
        pass
    return result


{function} = wasteful_{function}
"""
_NODE = """
const frugal = module.exports
module.exports = (...args) => {{
  const began = performance.now()
  const result = frugal(...args)
  const end = began + (performance.now() - began) * {one_in} / ({one_in} - 1)
  while (performance.now() < end);
  return result
}}
"""
_GO = """
	if {counter}++; {counter}%{one_in} == 0 {{
		wasted = {call}
	}}"""
_RUST = """
        thread_local!(static CALLS: std::cell::Cell<u64> = std::cell::Cell::new(0));
        if CALLS.with(|calls| calls.replace(calls.get() + 1)) % {one_in} == 1 {{
            {call}?;
        }}"""
_C = """
    static unsigned long calls = 0;
    if (++calls % {one_in} == 0)
    {{
        {call};
    }}"""


def in_python(file, function, one_in):
    """Here and below, one part in `one_in` of the time is waste."""
    return Waste(file, _PYTHON.format(function=function, one_in=one_in))


def in_node(file, one_in):
    return Waste(file, _NODE.format(one_in=one_in))


def in_go(file, after, call, counter, one_in):
    return Waste(file, _GO.format(call=call, counter=counter, one_in=one_in), after)


def in_rust(file, after, call, one_in):
    return Waste(file, _RUST.format(call=call, one_in=one_in), after)


def in_c(file, after, call, one_in):
    return Waste(file, _C.format(call=call, one_in=one_in), after)
