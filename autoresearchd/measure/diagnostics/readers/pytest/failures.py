"""Names the failures of one session of pytest, from its short summary and its tracebacks."""

import re
from dataclasses import dataclass

from autoresearchd.measure.diagnostics.model import Error, Stage
from autoresearchd.measure.diagnostics.readers.common import failure, matches
from autoresearchd.measure.diagnostics.readers.pytest.sessions import SECTION, SUMMARY

# FAILED test_calc.py::TestNeg::test_neg[a - b] - assert 1 == -1
# SUBFAILED(i=1) test_calc.py::test_add - assert 0
_LISTED = re.compile(
    r"(?P<outcome>FAILED|ERROR|SUBFAIL(?:ED)?)(?:[(\[].*?[)\]])? "
    r"(?P<node>[^\s\[][^\[]*?(?:\[.*?\])?)"
    r"(?: - (?P<message>.*))?$"
)
# _____ TestNeg.test_neg[a - b] _____
# _____ ERROR collecting test_calc.py _____
_HEADING = re.compile(r"_+ (?:ERROR (?P<phase>collecting|at setup of|at teardown of) )?(?P<name>[^_ ].*|_\w.*) _+$")
# test_calc.py:6: AssertionError
_RAISED_AT = re.compile(r"[^\s:]+\.py:\d+(?=: )")

EXCEPTION_MARK = "E  "  # Begins the lines of a traceback that say what was raised.


@dataclass
class _Traceback:
    name: str
    phase: str | None  # None if the test itself failed.
    raised_at: str = ""
    exception: str = ""

    @property
    def detail(self) -> str:
        return f"{self.raised_at} {self.exception}".strip()

    def feed(self, line: str) -> None:
        """Keeps the last position and the first line of the exception."""
        if position := _RAISED_AT.match(line):
            self.raised_at = position[0]
        elif line.startswith(EXCEPTION_MARK) and not self.exception:
            self.exception = line.removeprefix(EXCEPTION_MARK).strip()

    def error(self) -> Error:
        if self.phase == "collecting":
            return failure(self.name, self.detail, self.name, Stage.BUILD)
        return failure(self.name, self.detail)


class Failures:
    """What a session says about its failures, beside their number."""

    def __init__(self, lines: list[str]) -> None:
        ending = _ending(lines)
        self._listed = matches(_LISTED, ending)
        self._tracebacks = _tracebacks(lines)
        self.stop_reasons = [line for line in ending if line.startswith("!") or "crashed while running" in line]

    def errors(self) -> list[Error]:
        """Returns an error for each entry of the short summary or, if that is turned off, for each traceback."""
        if not self._listed:
            return [traceback.error() for traceback in self._tracebacks]
        details = {traceback.name: traceback.detail for traceback in self._tracebacks}
        return [_listed_error(entry, details) for entry in self._listed]

    def counted_twice(self) -> int:
        """Counts the failures of subtests and teardowns, whose tests the summary counts already."""
        subtests = [entry for entry in self._listed if entry["outcome"].startswith("SUB")]
        teardowns = [traceback for traceback in self._tracebacks if traceback.phase == "at teardown of"]
        return len(subtests) + len(teardowns)


def _listed_error(entry: re.Match[str], details: dict[str, str]) -> Error:
    file, _, test = entry["node"].partition("::")
    heading = test.replace("::", ".") or file
    detail = details.get(heading) or entry["message"] or ""
    if test:
        return failure(entry["node"], detail, file)
    return failure(entry["node"], detail, file, Stage.BUILD)  # A whole file fails if it cannot be collected.


def _ending(lines: list[str]) -> list[str]:
    """Returns the short summary and the reasons for stopping, without any that a test printed."""
    for index in reversed(range(len(lines) - 1)):
        if SUMMARY.match(lines[index]) or "= short test summary info =" in lines[index]:
            return lines[index + 1 :]
    return [line for line in lines if line.startswith("!")]


def _tracebacks(lines: list[str]) -> list[_Traceback]:
    tracebacks = []
    current = None
    in_failures = False
    for line in lines:
        heading = _HEADING.match(line)
        if line.startswith(("==", "--")):  # A new section, or a test's captured output.
            current = None
            if "= PASSES =" in line:
                in_failures = False
            elif SECTION.match(line):
                in_failures = True
        elif heading and in_failures:
            current = _Traceback(heading["name"], heading["phase"])
            tracebacks.append(current)
        elif current:
            current.feed(line)
    return tracebacks
