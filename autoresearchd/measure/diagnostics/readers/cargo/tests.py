"""Reads the results of `cargo test`, which runs one test binary after another."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from autoresearchd.measure.diagnostics.model import Depth, Gap, Notes, Stage, Tally, Tool
from autoresearchd.measure.diagnostics.readers.common import Cause, blank, failure, matches, totals_in

#      Running unittests src/lib.rs (target/debug/deps/m-81c9f5d764ef8bf2)
#    Doc-tests m
_ANNOUNCEMENT = re.compile(
    r" +(?:Running (?:unittests )?(?P<source>\S+) \(.*?(?P<target>[^/\\]+)-[0-9a-f]+(?:\.exe)?\)"
    r"|(?P<doc_tests>Doc-tests \S+))$"
)
# running 3 tests
_START = re.compile(r"running \d+ tests?$")
# test tests::adds ... FAILED
_CASE = re.compile(r"test (?P<name>.+?)(?: - should panic)? \.\.\. (?P<outcome>ok|FAILED|ignored)")
# test result: FAILED. 1 passed; 2 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s
_RESULT = re.compile(r"test result: (?:ok|FAILED)\. (?P<totals>.*)")
# error: test failed, to rerun pass `--lib`
_BINARY_FAILED = re.compile(r"error: (?:doc)?test failed, to rerun")
# error: 2 targets failed:
_NO_FAIL_FAST_SUMMARY = re.compile(r"error: \d+ targets? failed")
# thread 'tests::adds' (2781) panicked at src/lib.rs:5:102:
_PANIC = re.compile(r"thread '(?P<name>[^']+)' (?:\(\d+\) )?panicked at (?:'.*', )?(?P<position>(?P<file>[^\s:]+):\d+)")
# The end of a doc test's name, which moves with the code: "src/lib.rs - add (line 3)".
_DOC_TEST_LINE = re.compile(r" \(line \d+\)")

_LIST_HEADINGS = ("failures:", "successes:")


@dataclass
class _Binary:
    """Where the output of one test binary lies."""

    name: str
    start: int
    end: int
    failed: bool = False


def read_tests(lines: list[str], notes: Notes) -> None:
    stops_at_failure = not matches(_NO_FAIL_FAST_SUMMARY, lines)
    for binary in _binaries(lines):
        notes.tools[Tool.CARGO_TEST] = True
        output = [_DOC_TEST_LINE.sub("", line) for line in lines[binary.start : binary.end]]
        _read_binary(binary.name, output, notes)
        blank(lines, binary.start, binary.end)
        if binary.failed and stops_at_failure:
            notes.gaps.add(Gap(Tool.CARGO_TEST, Depth.NOWHERE, at=binary.name))


def _binaries(lines: list[str]) -> list[_Binary]:
    binaries: list[_Binary] = []
    running = None
    announced = ""
    for index, line in enumerate(lines):
        if running:
            if _RESULT.match(line) or _BINARY_FAILED.match(line):
                running.end = index + 1
                running = None
        elif announcement := _ANNOUNCEMENT.match(line):
            announced = announcement["doc_tests"] or f"{announcement['target']} {announcement['source']}"
        elif _START.match(line):
            name = announced or f"binary {len(binaries) + 1}"  # -q does not name them.
            running = _Binary(name, start=index, end=len(lines))
            binaries.append(running)
            announced = ""
        if binaries and _BINARY_FAILED.match(line):
            binaries[-1].failed = True
    return binaries


def _read_binary(binary: str, lines: list[str], notes: Notes) -> None:
    names = _names_by_outcome(lines)
    for name in names["ok"]:
        notes.passing.add((Tool.CARGO_TEST, _key(name, binary)))
    for name in names["ignored"]:
        notes.skipping.add((Tool.CARGO_TEST, _key(name, binary)))

    if result := _RESULT.match(lines[-1]):
        totals = totals_in(result["totals"])
        failing = _closing_list(lines)[: totals["failed"]]
    else:
        failing = names["FAILED"]
        totals = Counter(passed=len(names["ok"]), failed=len(failing))
        notes.add_blocker(Tool.CARGO_TEST, failure(binary, "the test binary crashed"), binary, Depth.CRASH)
    _add_failing_tests(binary, failing, lines, notes)
    notes.add_unnamed(Tool.CARGO_TEST, Stage.TESTS, totals["failed"] - len(failing))
    _count_tests(totals, notes)


def _names_by_outcome(lines: list[str]) -> dict[str, list[str]]:
    """Reads the line of each test. They end at the first list, which holds whatever the tests printed."""
    names: dict[str, list[str]] = {"ok": [], "FAILED": [], "ignored": []}
    for line in lines:
        if line in _LIST_HEADINGS:
            break
        if case := _CASE.match(line):
            names[case["outcome"]].append(case["name"])
    return names


def _closing_list(lines: list[str]) -> list[str]:
    """Returns the names of the failing tests, which are listed just before the result."""
    for index in reversed(range(len(lines))):
        if lines[index] in _LIST_HEADINGS:
            return [line.strip() for line in lines[index + 1 : -1]]
    return []


def _add_failing_tests(binary: str, failing: list[str], lines: list[str], notes: Notes) -> None:
    causes = _causes(lines)
    for name in failing:
        cause = causes.get(name, Cause())
        notes.add(Tool.CARGO_TEST, failure(_key(name, binary), cause.detail, cause.file), binary)


def _causes(lines: list[str]) -> dict[str, Cause]:
    """Returns the last panic of each test. Its message is on the line after its position."""
    causes = {}
    for line, next_line in pairwise(lines):
        if panic := _PANIC.match(line):
            causes[panic["name"]] = Cause(f"{panic['position']} {next_line}", panic["file"])
    return causes


def _count_tests(totals: Counter[str], notes: Notes) -> None:
    tally = notes.tallies.setdefault(Tool.CARGO_TEST, Tally())
    tally.ran += totals["passed"] + totals["failed"]
    tally.passed += totals["passed"]
    tally.skipped += totals["ignored"]


def _key(name: str, binary: str) -> str:
    return f"{name} ({binary})"
