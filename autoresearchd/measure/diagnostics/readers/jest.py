"""Reads the output of Jest and of Vitest, which has the same outline."""

import re
from collections import Counter
from dataclasses import dataclass

from autoresearchd.measure.diagnostics.model import Depth, Gap, Notes, Stage, Tally, Tool
from autoresearchd.measure.diagnostics.readers.common import blank, failure, totals_in

# Jest:   FAIL ./a.test.js
# Vitest:  RUN  v2.1.9 /project
_START = re.compile(r" ?(?:PASS|FAIL) +\S.*\.[cm]?[jt]sx?\b| RUN +v\d")
# Jest:   Tests:       1 failed, 1 skipped, 1 passed, 3 total
# Vitest:       Tests  1 failed | 1 passed | 1 skipped (3)
_SUMMARY = re.compile(r"(?:(?P<jest>Tests:)| +Tests ) +(?P<totals>\d+ [a-z]+.*|no tests)")
# FAIL ./a.test.js
_JEST_FILE = re.compile(r" ?FAIL +(?P<file>.*?\.[cm]?[jt]sx?)\b")
#   ● adds two numbers
_JEST_CASE = re.compile(r"  ● (?!Console$)(?P<name>.*)")
#  FAIL  a.test.js > sums > adds
#  FAIL  b.test.js [ b.test.js ]
_VITEST_CASE = re.compile(r" FAIL +(?P<file>.*?)(?: > (?P<name>.*)| \[ .* \])$")

_NOT_LOADED = "Test suite failed to run"  # Jest prints this in place of a test's name.


@dataclass(frozen=True)
class _FailedTest:
    file: str
    name: str


def read(lines: list[str], notes: Notes) -> None:
    start = None
    for index, line in enumerate(lines):
        if start is None and _START.match(line):
            start = index
        elif summary := _SUMMARY.match(line):
            if start is None:
                start = index
            tool = Tool.JEST if summary["jest"] else Tool.VITEST
            _read_session(notes.begin(tool), lines[start:index], totals_in(summary["totals"]), notes)
            blank(lines, start, index + 1)
            start = None


def _read_session(tool: str, lines: list[str], totals: Counter[str], notes: Notes) -> None:
    _add_failures(tool, _failed_tests(lines), totals["failed"], notes)
    ran = totals["passed"] + totals["failed"]
    skipped = totals["skipped"] + totals["todo"]
    notes.tallies[tool] = Tally(ran, totals["passed"], skipped, shuffled=True)
    if not ran:
        notes.gaps.add(Gap(tool, Depth.CRASH))


def _add_failures(tool: str, tests: list[_FailedTest], total: int, notes: Notes) -> None:
    """Notes `total` failing tests, and each file that did not load, which the total leaves out."""
    unnamed = total
    for test in tests:
        if test.name == _NOT_LOADED:
            error = failure(test.file, test.name, test.file, Stage.BUILD)
            notes.add_blocker(tool, error, test.file, Depth.COMPILE)
        elif unnamed:
            unnamed -= 1
            notes.add(tool, failure(f"{test.file} > {test.name}", file=test.file), test.file)
    notes.add_unnamed(tool, Stage.TESTS, unnamed)


def _failed_tests(lines: list[str]) -> list[_FailedTest]:
    """Lists each failing test once, although Jest repeats them in a closing summary."""
    found = []
    jest_file = ""
    for line in lines:
        if case := _VITEST_CASE.match(line):
            found.append(_FailedTest(case["file"], case["name"] or _NOT_LOADED))
        elif heading := _JEST_FILE.match(line):
            jest_file = heading["file"].removeprefix("./")
        elif case := _JEST_CASE.match(line):
            found.append(_FailedTest(jest_file, case["name"]))
    return list(dict.fromkeys(found))
