"""Notes what each session of pytest found, and how far it got."""

import re
from collections import Counter

from autoresearchd.measure.diagnostics.model import Depth, Error, Gap, Notes, Stage, Tally, Tool
from autoresearchd.measure.diagnostics.readers.common import blank, failure, matches, totals_in
from autoresearchd.measure.diagnostics.readers.pytest.failures import EXCEPTION_MARK, Failures
from autoresearchd.measure.diagnostics.readers.pytest.sessions import PROGRESS, SUMMARY, find_sessions

# [gw1] [ 25%] PASSED test_calc.py::test_one
# test_calc.py::test_one PASSED          [ 75%]
_PASSED = re.compile(
    r"(?:\[gw\d+\] (?:\[[^\]]*\] )?)?PASSED (?P<name_after>\S.*)"
    r"|(?P<name_before>\S.*?) PASSED(?: +\[[^\]]*\])?$"
)
# test_calc.py::test_add SKIPPED (not yet)
_SKIPPED = re.compile(r"(?P<name>\S+::.*?) (?:SKIPPED|XFAIL)\b")
# ImportError while loading conftest 'conftest.py'.
_BROKEN_CONFTEST = re.compile(r"ImportError while loading conftest '(?P<file>.*)'")

_SIGNS_OF_SHUFFLING = ("bringing up nodes", "created: ", "Using --random")  # Of xdist, and of random-order plugins.
_LINES_BEFORE_SESSION = 3  # With -q there is no header, so those signs come before the session's first line.


def read(lines: list[str], notes: Notes) -> None:
    for session in find_sessions(lines):
        shuffled = _is_shuffled(lines, session)
        _read_session(lines[session.start : session.stop], notes, shuffled)
        blank(lines, session.start, session.stop)
    _read_broken_conftest(lines, notes)


def _is_shuffled(lines: list[str], session: range) -> bool:
    start = max(session.start - _LINES_BEFORE_SESSION, 0)
    return any(line.startswith(_SIGNS_OF_SHUFFLING) for line in lines[start : session.stop])


def _read_session(lines: list[str], notes: Notes, shuffled: bool) -> None:
    tool = notes.begin(Tool.PYTEST)
    results = _Results(lines)
    _add_uncollected_files(tool, results, notes)
    _add_failing_tests(tool, results, notes)
    notes.gaps.update(results.gaps(tool))
    notes.tallies[tool] = results.tally(shuffled)
    for skipped in matches(_SKIPPED, lines):
        notes.skipping.add((tool, skipped["name"]))
    for passed in matches(_PASSED, lines):
        notes.passing.add((tool, passed["name_after"] or passed["name_before"]))


class _Results:
    """The numbers of one session. pytest counts a file that it cannot collect among its "errors"."""

    def __init__(self, lines: list[str]) -> None:
        self._totals = _totals(lines)
        self._failures = Failures(lines)
        self._errors = self._failures.errors()
        self._stopped_collecting = any("during collection" in reason for reason in self._failures.stop_reasons)
        if self._stopped_collecting:
            self.uncollected = self._totals["error"]
        else:
            self.uncollected = len(self.named(Stage.BUILD))
        self.failing = self._totals["failed"] + self._totals["error"] - self.uncollected

    def named(self, stage: Stage) -> list[Error]:
        return [error for error in self._errors if error.stage == stage]

    def tally(self, shuffled: bool) -> Tally:
        passed = self._totals["passed"] + self._totals["xpassed"]
        skipped = self._totals["skipped"] + self._totals["xfailed"]
        ran = passed + self.failing - self._failures.counted_twice()
        return Tally(ran, passed, skipped, shuffled)

    def gaps(self, tool: str) -> list[Gap]:
        gaps = []
        if self._stopped_collecting:
            gaps.append(Gap(tool, Depth.COMPILE))
        counted_anything = self._totals["passed"] or self.failing or self.uncollected
        if not counted_anything:  # It may not even have collected.
            gaps.append(Gap(tool, Depth.NOWHERE))
        elif self._failures.stop_reasons and not self._stopped_collecting:
            gaps.append(self._early_stop(tool))
        return gaps

    def _early_stop(self, tool: str) -> Gap:
        """Describes a stop such as that of -x, by the last failure and the number of passes before it."""
        last_failure = self._errors[-1].key if self._errors else ""
        at = f"{last_failure} after {self._totals['passed']}"
        if self.uncollected:
            return Gap(tool, Depth.LOAD, at=at)
        return Gap(tool, Depth.CRASH, at=at)


def _add_uncollected_files(tool: str, results: _Results, notes: Notes) -> None:
    named = results.named(Stage.BUILD)
    for error in named[: results.uncollected]:
        notes.add_blocker(tool, error, error.file, Depth.COMPILE)
    notes.add_unnamed(tool, Stage.BUILD, results.uncollected - len(named), Depth.COMPILE)


def _add_failing_tests(tool: str, results: _Results, notes: Notes) -> None:
    named = results.named(Stage.TESTS)
    total = max(results.failing, 0)
    for error in named[:total]:
        notes.add(tool, error, error.file)
    notes.add_unnamed(tool, Stage.TESTS, total - len(named))


def _totals(lines: list[str]) -> Counter[str]:
    """Counts the tests by outcome. The count is empty if the session broke off."""
    if summary := SUMMARY.match(lines[-1]):
        return totals_in(summary["totals"])
    rows = matches(PROGRESS, lines)  # -qq prints no summary.
    if not any(row[0].endswith("[100%]") for row in rows):
        return Counter()
    marks = Counter("".join(row["marks"] for row in rows))
    return Counter(
        passed=marks["."] + marks["X"],
        failed=marks["F"],
        error=marks["E"],
        skipped=marks["s"] + marks["x"],
    )


def _read_broken_conftest(lines: list[str], notes: Notes) -> None:
    """A conftest.py that cannot be imported ends pytest before any session begins."""
    broken = matches(_BROKEN_CONFTEST, lines)
    if not broken:
        return
    file = broken[0]["file"]
    error = failure(file, _last_exception(lines), file, Stage.BUILD)
    notes.add_blocker(notes.begin(Tool.PYTEST), error, "", Depth.LOAD)


def _last_exception(lines: list[str]) -> str:
    for line in reversed(lines):
        if line.startswith(EXCEPTION_MARK):
            return line.removeprefix("E")
    return "cannot be imported"
