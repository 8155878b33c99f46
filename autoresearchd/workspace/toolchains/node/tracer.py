"""Seeing which lines of JavaScript run, from the coverage that Node itself writes."""

from contextlib import suppress
from urllib.parse import unquote, urlparse

import msgspec
from msgspec import Struct

from autoresearchd.workspace.toolchains.tracer import TracedLine, Tracer


class _Range(Struct, rename="camel"):
    start_offset: int
    end_offset: int
    count: int


class _Function(Struct):
    ranges: list[_Range]  # The first is the whole function.


class _Script(Struct):
    url: str
    functions: list[_Function]  # The first is the whole file.


class _Report(Struct):
    result: list[_Script]


class NodeTracer(Tracer):
    def variables(self) -> dict[str, str]:
        return {"NODE_V8_COVERAGE": str(self.trace.folder_as_seen)}

    def results(self) -> list[TracedLine]:
        text = self.trace.file.read_bytes().decode(errors="replace")
        # The offsets of a file that was compiled as it was loaded are those of another text.
        loads = [script for script in self._loads() if script.functions[0].ranges[0].end_offset == _length(text)]
        if not loads:
            return []
        results = []
        start = 0
        for number, line in enumerate(text.split("\n"), start=1):
            if number in self.trace.lines:
                indent = len(line) - len(line.lstrip())
                results.append(_traced(start + indent, loads))
            start += _length(line) + 1
        return results

    def _loads(self) -> list[_Script]:
        """Each process and thread writes a report of its own."""
        scripts: list[_Script] = []
        for report in self.trace.folder.glob("coverage-*.json"):
            with suppress(OSError, msgspec.DecodeError):  # That one was killed.
                scripts += msgspec.json.decode(report.read_bytes(), type=_Report).result
        return [script for script in scripts if unquote(urlparse(script.url).path) == str(self.trace.file)]


def _traced(offset: int, loads: list[_Script]) -> TracedLine:
    has_run = False
    is_in_function = False
    for script in loads:
        around = [each for function in script.functions for each in function.ranges if _holds(each, offset)]
        innermost = min(reversed(around), key=lambda each: each.end_offset - each.start_offset)
        has_run |= innermost.count > 0
        is_in_function |= any(_holds(function.ranges[0], offset) for function in script.functions[1:])
    return TracedLine(has_run, is_in_function)


def _holds(span: _Range, offset: int) -> bool:
    return span.start_offset <= offset < span.end_offset


def _length(text: str) -> int:
    """As JavaScript counts, in units of UTF-16."""
    return len(text.encode("utf-16-le")) // 2
