"""go build, go vet and go test."""

import re

from autoresearchd.measure.diagnostics.model import (
    COMPILE,
    CRASH,
    LATE,
    LOAD,
    NAMES,
    NOWHERE,
    SYNTAX,
    Gap,
    Notes,
    Stage,
    Tally,
    claim,
    diagnostic,
    failure,
)

_TESTS, _PACKAGES = "go test", "go test (packages)"

_RESULT = re.compile(r"(ok|FAIL|\?) *\t(\S+)\s+(\[(?:build|setup) failed\]|\[no test files\]|\(cached\)|[\d.]+s)(.*)")
_CASE = re.compile(r" *--- (PASS|FAIL|SKIP): (\S+) \(")
_LATE_PASS = re.compile(r"--- (PASS): (\S+) \([\d.]+s\)$")  # After output of the test's that does not end its line.
_RUNNING = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)")
_LOGGED = re.compile(r" +([^\s:]+\.go):\d+: ")
_HEADER = re.compile(r"# \[?([^\s\]]+)\]?(?: \[\S+\])?$")
_DIAGNOSTIC = re.compile(r"(vet: )?([^\s:]+\.go):(\d+)(?::\d+)?: (.*)")
_SUCCESS = re.compile(r"Success: no issues|All checks passed!|\d+ files? already formatted")
_UNPARSED = ("syntax error", "expected ", "missing ','", "illegal ", "newline in ", "string not ", "comment not ")
_UNLOADED = ("no required module", "cannot find ", "package ", "missing go.sum", "could not import", "pattern ")
# vet and the compiler print alike, so only the wording tells them apart. Other linters end with their name.
_VET = re.compile(
    r"\bformat %|formatting directive|call (?:has|needs)|arg list ends|\barg .* (?:is a func|causes recursive)"
    r"|unreachable code|self-assignment|(?:copies|passes) lock|non-constant format|atomic value"
    r"|struct field .*\btag|unkeyed fields|cancel function|cancel var|loop variable|(?:redundant|suspect) (?:or|and)"
    r"|should have signature|too small for shift|call not used|possible misuse|comparison of function|non-pointer"
    r"|yields a string of one rune|before checking for errors|non-test goroutine|errors\.As"
    r"|unbuffered os\.Signal|malformed name|refers to unknown| \((?:[A-Z]+\d+|[a-z]+)\)$"
)


def read(lines: list[str], notes: Notes) -> None:
    unbuilt = _read_tests(lines, notes)
    before = len(notes.findings)
    package, last = "", ""
    for line in lines:
        if header := _HEADER.match(line):
            package = header[1].removesuffix("_test")
        elif (match := _DIAGNOSTIC.match(line)) and match[4] == "too many errors":
            notes.gaps.add(Gap("go", NAMES, package, at=last))
        elif match:
            _add_diagnostic(match, package, package in unbuilt, notes)
            last = notes.findings[-1].error.key
    if len(notes.findings) == before:
        for package in sorted(unbuilt):
            notes.add_blocker("go", failure(package, "does not build", stage=Stage.BUILD), package, LOAD, stops=True)


def _add_diagnostic(match: re.Match[str], package: str, blocks_tests: bool, notes: Notes) -> None:
    from_vet, file, line, message = match.groups()
    is_lint = not from_vet and bool(_VET.search(message))
    if is_lint and not blocks_tests:
        notes.add("go vet", diagnostic(Stage.LINT, file, line, message), file, rule=message.partition(" ")[0])
        return
    depth = LATE if is_lint else SYNTAX if message.startswith(_UNPARSED) else COMPILE
    if message.startswith(_UNLOADED):
        package, depth = "", LOAD
    place = package or ("" if depth == LOAD else file.rpartition("/")[0] or ".")
    notes.add_blocker("go", diagnostic(Stage.BUILD, file, line, message), place, depth, stops=True)


def _read_tests(lines: list[str], notes: Notes) -> set[str]:
    """Returns the packages whose tests did not build."""
    unbuilt, start = set(), 0
    for index, line in enumerate(lines):
        if not (result := _RESULT.match(line)):
            continue
        notes.tools[_TESTS] = True
        package = result[2]
        if result[3].endswith("failed]"):
            unbuilt.add(package)
            notes.gaps.add(Gap(_TESTS, NOWHERE, package))
        else:
            notes.built.add(package)
        if result[3][0] != "[" and "no tests to run" not in result[4]:
            _package(package, lines[start:index], notes, failed=result[1] == "FAIL")
            _claim_output(lines, start, index, failed=result[1] == "FAIL")
        start = index + 1
    return unbuilt


def _claim_output(lines: list[str], start: int, end: int, *, failed: bool) -> None:
    """Without -v, nothing marks where a failing package's output begins. Spare only what is surely another's."""
    in_build = False
    for index in range(start, end):
        line = lines[index]
        if _RUNNING.match(line) or _CASE.match(line):
            claim(lines, index, end)
            return
        in_build = bool(_HEADER.match(line) or (in_build and (_DIAGNOSTIC.match(line) or line.startswith("\t"))))
        if failed and not in_build and not _SUCCESS.match(line):
            lines[index] = ""


def _package(package: str, lines: list[str], notes: Notes, *, failed: bool) -> None:
    cases = [(case[1], case[2]) for line in lines if (case := _CASE.match(line) or _LATE_PASS.search(line))]
    _count(package, cases, notes, failed=failed, verbose=any(map(_RUNNING.match, lines)))
    if not failed:
        return
    names = [name for outcome, name in cases if outcome == "FAIL"]
    parents = {name[: slash.start()] for name in names for slash in re.finditer("/", name)}
    logged = _logged(lines)
    for name in (name for name in names if name not in parents):
        notes.add(_TESTS, failure(f"{package} {name}", *logged.get(name, ("", ""))), package)
    finished = "FAIL" in lines[-3:]  # A test binary that reaches its end says so.
    panic = next((line for line in lines if line.startswith(("panic: ", "fatal error: "))), "")
    if not finished:
        notes.gaps.add(Gap(_TESTS, CRASH, package, at=names[-1] if names and panic else ""))
    if not names or not (finished or panic):
        notes.add(_TESTS, failure(package, panic or "fails outside any test"), package, CRASH)


def _count(package: str, cases: list[tuple[str, str]], notes: Notes, *, failed: bool, verbose: bool) -> None:
    packages = notes.tallies.setdefault(_PACKAGES, Tally())
    packages.ran += 1
    packages.passed += not failed
    if verbose:  # Otherwise only failures are listed.
        tests = notes.tallies.setdefault(_TESTS, Tally())
        tests.ran += sum(outcome != "SKIP" for outcome, _ in cases)
        tests.passed += sum(outcome == "PASS" for outcome, _ in cases)
        tests.skipped += sum(outcome == "SKIP" for outcome, _ in cases)
        notes.skipping |= {(_TESTS, f"{package} {name}") for outcome, name in cases if outcome == "SKIP"}
        notes.passing |= {(_TESTS, f"{package} {name}") for outcome, name in cases if outcome == "PASS"}


def _logged(lines: list[str]) -> dict[str, tuple[str, str]]:
    """Each test's first message, and its file."""
    found: dict[str, tuple[str, str]] = {}
    name = ""
    for line in lines:
        if case := _CASE.match(line):
            name = case[2]
        elif running := _RUNNING.match(line):
            name = running[1]
        elif (logged := _LOGGED.match(line)) or line.startswith("panic: "):
            found.setdefault(name, (line, logged[1] if logged else ""))
    return found
