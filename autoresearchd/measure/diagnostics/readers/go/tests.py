"""Reads the results of `go test`. The output of each package comes before the line with its result."""

import re

from autoresearchd.measure.diagnostics.model import Depth, Gap, Notes, Tally, Tool
from autoresearchd.measure.diagnostics.readers.common import Cause, blank, failure
from autoresearchd.measure.diagnostics.readers.go.compiler import DIAGNOSTIC, HEADER

# ok      example.com/m/b    0.002s
# FAIL    example.com/m/a [build failed]
_RESULT = re.compile(
    r"(?P<outcome>ok|FAIL|\?) *\t(?P<package>\S+)\s+"
    r"(?:(?P<unbuilt>\[(?:build|setup) failed\])|\[no test files\]|(?P<time>\(cached\)|[\d.]+s))"
    r"(?P<remark>.*)"
)
# --- FAIL: TestAdd/1 (0.00s)
_CASE = re.compile(r" *--- (?P<outcome>PASS|FAIL|SKIP): (?P<name>\S+) \(")
# The same, after output of the test's that does not end its line.
_PASS_IN_MID_LINE = re.compile(r"--- (?P<outcome>PASS): (?P<name>\S+) \([\d.]+s\)$")
# === RUN   TestAdd
_RUNNING = re.compile(r"=== (?:RUN|CONT|NAME) +(?P<name>\S+)")
#     a_test.go:5: wrong sum for 1
_LOGGED = re.compile(r" +(?P<file>[^\s:]+\.go):\d+: ")
# What mypy and ruff print on success.
_SUCCESS_OF_OTHER_TOOL = re.compile(r"Success: no issues|All checks passed!|\d+ files? already formatted")

_PACKAGE_TALLY = "go test (packages)"  # Without -v, packages are all that can be counted.
_CLOSING_LINES = 3  # A test binary that reaches its end prints "FAIL" among so many last lines.


def read_tests(lines: list[str], notes: Notes) -> None:
    start = 0
    for index, line in enumerate(lines):
        result = _RESULT.match(line)
        if not result:
            continue
        _note_build(result, notes)
        if result["time"] and "no tests to run" not in result["remark"]:
            failed = result["outcome"] == "FAIL"
            _read_package(result["package"], lines[start:index], notes, failed=failed)
            _blank_output(lines, start, index, failed=failed)
        start = index + 1


def _note_build(result: re.Match[str], notes: Notes) -> None:
    notes.tools[Tool.GO_TEST] = True
    if result["unbuilt"]:
        notes.gaps.add(Gap(Tool.GO_TEST, Depth.NOWHERE, result["package"]))
    else:
        notes.built.add(result["package"])


def _read_package(package: str, lines: list[str], notes: Notes, *, failed: bool) -> None:
    names = _names_by_outcome(lines)
    packages = notes.tallies.setdefault(_PACKAGE_TALLY, Tally())
    packages.ran += 1
    if any(_RUNNING.match(line) for line in lines):  # Without -v, only failures are listed.
        _count_tests(package, names, notes)
    if failed:
        _add_failing_tests(package, names["FAIL"], lines, notes)
        _add_crash(package, names["FAIL"], lines, notes)
    else:
        packages.passed += 1


def _names_by_outcome(lines: list[str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {"PASS": [], "FAIL": [], "SKIP": []}
    for line in lines:
        case = _CASE.match(line) or _PASS_IN_MID_LINE.search(line)
        if case:
            names[case["outcome"]].append(case["name"])
    return names


def _count_tests(package: str, names: dict[str, list[str]], notes: Notes) -> None:
    tests = notes.tallies.setdefault(Tool.GO_TEST, Tally())
    tests.ran += len(names["PASS"]) + len(names["FAIL"])
    tests.passed += len(names["PASS"])
    tests.skipped += len(names["SKIP"])
    for name in names["PASS"]:
        notes.passing.add((Tool.GO_TEST, f"{package} {name}"))
    for name in names["SKIP"]:
        notes.skipping.add((Tool.GO_TEST, f"{package} {name}"))


def _add_failing_tests(package: str, failing: list[str], lines: list[str], notes: Notes) -> None:
    causes = _causes(lines)
    parents = _parents(failing)  # These fail only because a subtest does.
    for name in failing:
        if name not in parents:
            cause = causes.get(name, Cause())
            notes.add(Tool.GO_TEST, failure(f"{package} {name}", cause.detail, cause.file), package)


def _parents(names: list[str]) -> set[str]:
    """Returns the tests that hold any of these as a subtest: A and A/b for A/b/c."""
    parents = set()
    for name in names:
        for slash in re.finditer("/", name):
            parents.add(name[: slash.start()])
    return parents


def _causes(lines: list[str]) -> dict[str, Cause]:
    """Returns the first message of each test."""
    causes: dict[str, Cause] = {}
    name = ""
    for line in lines:
        if case := _CASE.match(line) or _RUNNING.match(line):
            name = case["name"]
        elif logged := _LOGGED.match(line):
            causes.setdefault(name, Cause(line, logged["file"]))
        elif line.startswith("panic: "):
            causes.setdefault(name, Cause(line))
    return causes


def _add_crash(package: str, failing: list[str], lines: list[str], notes: Notes) -> None:
    """Notes that a test binary ended early, and adds an error for the package if no failing test accounts for it."""
    finished = "FAIL" in lines[-_CLOSING_LINES:]
    panic = _first_panic(lines)
    if not finished:
        stopped_at = failing[-1] if failing and panic else ""
        notes.gaps.add(Gap(Tool.GO_TEST, Depth.CRASH, package, at=stopped_at))
    exited_without_a_word = not finished and not panic
    if not failing or exited_without_a_word:
        notes.add(Tool.GO_TEST, failure(package, panic or "fails outside any test"), package, Depth.CRASH)


def _first_panic(lines: list[str]) -> str:
    for line in lines:
        if line.startswith(("panic: ", "fatal error: ")):
            return line
    return ""


def _blank_output(lines: list[str], start: int, end: int, *, failed: bool) -> None:
    """Blanks what a package's tests printed.

    Without -v, nothing marks where the output of a failing package begins. So of the lines before its first test, only
    those are spared that surely come from the compiler or from another tool.
    """
    from_compiler = False
    for index in range(start, end):
        line = lines[index]
        if _RUNNING.match(line) or _CASE.match(line):
            blank(lines, index, end)
            return
        if HEADER.match(line):
            from_compiler = True
        elif not (DIAGNOSTIC.match(line) or line.startswith("\t")):
            from_compiler = False
        if failed and not from_compiler and not _SUCCESS_OF_OTHER_TOOL.match(line):
            lines[index] = ""
