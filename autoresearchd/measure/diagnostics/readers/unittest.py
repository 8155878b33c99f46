"""Reads the output of Python's unittest."""

import re
from collections import Counter
from itertools import pairwise

from autoresearchd.measure.diagnostics.model import Depth, Gap, Notes, Stage, Tally, Tool
from autoresearchd.measure.diagnostics.readers.common import blank, failure, matches

# Ran 4 tests in 0.001s
_RAN = re.compile(r"Ran (?P<ran>\d{1,9}) tests? in [\d.]+s$")
# FAILED (failures=2, expected failures=1)
_RESULT = re.compile(r"(?:OK|FAILED)(?: \((?P<totals>.*)\))?$")
# expected failures=1
_TOTAL = re.compile(r"(\w[\w ]*)=(\d{1,9})")
# FAIL: test_add (test_calc.TestCalc.test_add) (i=1)
_CASE = re.compile(r"(?:FAIL|ERROR): (?P<name>\S+) \((?P<path>\S+)\)(?P<subtest>.*)")

_LINE_ABOVE_CASE = "=" * 70
_SHARED_SETUPS = ("setUpClass", "setUpModule")  # If one fails, the tests that need it do not run.


def read(lines: list[str], notes: Notes) -> None:
    start = 0
    for index, (line, next_line) in enumerate(pairwise(lines)):
        ran = _RAN.match(line)
        result = _RESULT.match(next_line)
        if not (ran and result):
            continue
        separators = [above for above in range(start, index) if lines[above] == _LINE_ABOVE_CASE]
        cases = matches(_CASE, [lines[above + 1] for above in separators])
        _read_suite(cases, int(ran["ran"]), _totals(result), notes)
        end = index + 2
        blank(lines, min(separators, default=index), end)
        start = end


def _totals(result: re.Match[str]) -> Counter[str]:
    return Counter({name: int(number) for name, number in _TOTAL.findall(result["totals"] or "")})


def _read_suite(cases: list[re.Match[str]], ran: int, totals: Counter[str], notes: Notes) -> None:
    tool = notes.begin(Tool.UNITTEST)
    total = totals["failures"] + totals["errors"] + totals["unexpected successes"]
    cases = cases[:total]
    for case in cases:
        _add_case(tool, case, notes)
    notes.add_unnamed(tool, Stage.TESTS, total - len(cases))
    notes.tallies[tool] = _tally(cases, ran, totals)


def _add_case(tool: str, case: re.Match[str], notes: Notes) -> None:
    name = case["name"]
    if _is_failed_import(case):
        notes.add(tool, failure(name, "cannot be imported", stage=Stage.BUILD), name, Depth.COMPILE)
    else:
        notes.add(tool, failure(f"{name} ({case['path']}){case['subtest']}"))
    if _is_failed_import(case) or name in _SHARED_SETUPS:
        notes.gaps.add(Gap(tool, Depth.CRASH, at=case["path"]))


def _tally(cases: list[re.Match[str]], ran: int, totals: Counter[str]) -> Tally:
    skipped = totals["skipped"] + totals["expected failures"]
    ran -= skipped
    failed = set()  # A test is listed once for each of its subtests that fails.
    for case in cases:
        if _is_failed_import(case):
            ran -= 1
        elif not case["name"].startswith("setUp"):
            failed.add((case["name"], case["path"]))
    return Tally(ran, ran - len(failed), skipped)


def _is_failed_import(case: re.Match[str]) -> bool:
    """unittest reports a module that it cannot import as a test that ran and failed."""
    return "_FailedTest" in case["path"]
