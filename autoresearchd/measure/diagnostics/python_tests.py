"""pytest and unittest."""

import re
from collections import Counter
from collections.abc import Iterator

from autoresearchd.measure.diagnostics.model import (
    CHECK,
    COMPILE,
    CRASH,
    LOAD,
    NOWHERE,
    Error,
    Gap,
    Notes,
    Stage,
    Tally,
    claim,
    failure,
    numbers,
)

_START = re.compile(r"=+ test session starts =+$")
_MARKS = re.compile(r"(?:\S+\.\w+ )?([.FEsxXuR,-]+) +\[ *(?:\d+%|\d+/\d+)\]$")
_SECTION = re.compile(r"=+ (?:FAILURES|ERRORS|short test summary info) =+$|!+ (?:Interrupted|stopping|_pytest)")
_OUTCOME = r"\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)"
_SUMMARY = re.compile(rf"(?:=+ )?((?:{_OUTCOME}(?:, )?)+|no tests ran) in [\d.]+s(?: \([^)]*\))?(?: =+)?$")
_LISTED = re.compile(r"(FAILED|ERROR|SUBFAIL(?:ED)?)(?:[(\[].*?[)\]])? ([^\s\[][^\[]*?(?:\[.*?\])?)(?: - (.*))?$")
_HEADING = re.compile(r"_+ (?:ERROR (collecting|at setup of|at teardown of) )?([^_ ].*|_\w.*) _+$")
_PASSED = re.compile(r"(?:\[gw\d+\] (?:\[[^\]]*\] )?)?PASSED (\S.*)|(\S.*?) PASSED(?: +\[[^\]]*\])?$")
_SKIPPED = re.compile(r"(\S+::.*?) (?:SKIPPED|XFAIL)\b")
_RAISED_AT = re.compile(r"[^\s:]+\.py:\d+(?=: )")
_CONFTEST = re.compile(r"ImportError while loading conftest '(.*)'")
_SHUFFLED = ("bringing up nodes", "created: ", "Using --random")

_RAN = re.compile(r"Ran (\d{1,9}) tests? in [\d.]+s$")
_VERDICT = re.compile(r"(?:OK|FAILED)(?: \((.*)\))?$")
_CASE = re.compile(r"(?:FAIL|ERROR): (\S+) \((\S+)\)(.*)")


def read_pytest(lines: list[str], notes: Notes) -> None:
    for start, end in list(_sessions(lines)):
        shuffled = any(line.startswith(_SHUFFLED) for line in lines[max(start - 3, 0) : end])
        _session(lines[start:end], notes, shuffled)
        claim(lines, start, end)
    if conftest := next(filter(None, map(_CONFTEST.match, lines)), None):
        cause = next((line[1:] for line in reversed(lines) if line.startswith("E  ")), "cannot be imported")
        notes.add_blocker(notes.begin("pytest"), failure(conftest[1], cause, conftest[1], Stage.BUILD), "", LOAD)


def _sessions(lines: list[str]) -> Iterator[tuple[int, int]]:
    """A session ends with its last summary. A test's captured output may hold whole sessions, or parts of one."""
    start, end, inner_end = -1, 0, 0
    captured = nested = False
    for index, line in enumerate(lines):
        if _START.match(line) or _MARKS.match(line):
            if end:
                yield start, end
                start, end, inner_end, captured = -1, 0, 0, False
            nested = captured
        elif _SUMMARY.match(line):
            end, inner_end, nested = end if nested else index + 1, index + 1, False
        elif not _SECTION.match(line):
            captured = captured or (start >= 0 and line.startswith("-") and "- Captured " in line)
            continue
        start = index if start < 0 else start
    if start >= 0:
        yield start, end or inner_end or len(lines)


def _session(lines: list[str], notes: Notes, shuffled: bool) -> None:
    tool = notes.begin("pytest")
    ending = _ending(lines)
    listed = [match for line in ending if (match := _LISTED.match(line))]
    totals = _totals(lines)
    headings = _headings(lines)
    failures = _named(listed, headings)
    stop = "\n".join(line for line in ending if line.startswith("!") or "crashed while running" in line)
    uncollected = sum(error.stage == Stage.BUILD for error in failures)
    if "during collection" in stop:
        uncollected = totals["error"]
        notes.gaps.add(Gap(tool, COMPILE))
    failing = totals["failed"] + totals["error"] - uncollected
    _add([error for error in failures if error.stage == Stage.BUILD], uncollected, Stage.BUILD, tool, notes)
    _add([error for error in failures if error.stage == Stage.TESTS], failing, Stage.TESTS, tool, notes)
    if not (totals["passed"] or failing or uncollected):  # It may not even have collected.
        notes.gaps.add(Gap(tool, NOWHERE))
    elif stop and "during collection" not in stop:
        depth = LOAD if uncollected else CRASH
        notes.gaps.add(Gap(tool, depth, at=f"{failures[-1].key if failures else ''} after {totals['passed']}"))
    # These count a test that is counted already.
    twice = sum(match[1].startswith("SUB") for match in listed) + sum("teardown" in kind for kind, _, _ in headings)
    passed = totals["passed"] + totals["xpassed"]
    notes.tallies[tool] = Tally(passed + failing - twice, passed, totals["skipped"] + totals["xfailed"], shuffled)
    notes.skipping |= {(tool, match[1]) for line in lines if (match := _SKIPPED.match(line))}
    notes.passing |= {(tool, match[1] or match[2]) for line in lines if (match := _PASSED.match(line))}


def _ending(lines: list[str]) -> list[str]:
    """The list of failures and the reasons for stopping, without any that a test printed."""
    for index in range(len(lines) - 2, -1, -1):
        if _SUMMARY.match(lines[index]) or "= short test summary info =" in lines[index]:
            return lines[index + 1 :]
    return [line for line in lines if line.startswith("!")]


def _totals(lines: list[str]) -> Counter[str]:
    """Empty if the session broke off."""
    if summary := _SUMMARY.match(lines[-1]):
        return Counter(numbers(summary[1]))
    rows = [match for line in lines if (match := _MARKS.match(line))]  # -qq prints no summary.
    if not any(row[0].endswith("[100%]") for row in rows):
        return Counter()
    marks = Counter("".join(row[1] for row in rows))
    return Counter(passed=marks["."] + marks["X"], failed=marks["F"], error=marks["E"], skipped=marks["s"] + marks["x"])


def _headings(lines: list[str]) -> list[tuple[str, str, str]]:
    """Of each traceback: its kind, its test, and where and what was raised."""
    found: list[list[str]] = []
    is_open = in_tracebacks = False
    for line in lines:
        if line.startswith(("==", "--")):
            is_open = False
            in_tracebacks = "= PASSES =" not in line and (in_tracebacks or bool(_SECTION.match(line)))
        elif in_tracebacks and (heading := _HEADING.match(line)):
            found.append([heading[1] or "", heading[2], "", ""])
            is_open = True
        elif is_open and (where := _RAISED_AT.match(line)):
            found[-1][2] = where[0]
        elif is_open and line.startswith("E  ") and not found[-1][3]:
            found[-1][3] = line[1:].strip()
    return [(kind, name, f"{where} {cause}".strip()) for kind, name, where, cause in found]


def _named(listed: list[re.Match[str]], headings: list[tuple[str, str, str]]) -> list[Error]:
    if not listed:
        return [
            failure(name, detail, name, Stage.BUILD) if kind == "collecting" else failure(name, detail)
            for kind, name, detail in headings
        ]
    details = {name: detail for _, name, detail in headings}
    errors = []
    for match in listed:
        file, _, test = match[2].partition("::")
        detail = details.get(test.replace("::", ".") or file) or match[3] or ""
        errors.append(failure(match[2], detail, file, Stage.TESTS if test else Stage.BUILD))
    return errors


def _add(errors: list[Error], total: int, stage: Stage, tool: str, notes: Notes) -> None:
    for error in errors[: max(total, 0)]:
        if stage == Stage.BUILD:
            notes.add_blocker(tool, error, error.file, COMPILE)
        else:
            notes.add(tool, error, error.file)
    notes.add_unnamed(tool, stage, total - len(errors), COMPILE if stage == Stage.BUILD else CHECK)


def read_unittest(lines: list[str], notes: Notes) -> None:
    start = 0
    for index, line in enumerate(lines[:-1]):
        if (ran := _RAN.match(line)) and (verdict := _VERDICT.match(lines[index + 1])):
            rules = [each for each in range(start, index) if lines[each] == "=" * 70]
            cases = [case for each in rules if (case := _CASE.match(lines[each + 1]))]
            totals = {name: int(number) for name, number in re.findall(r"(\w[\w ]*)=(\d{1,9})", verdict[1] or "")}
            _suite(cases, int(ran[1]), Counter(totals), notes)
            start = index + 2
            claim(lines, rules[0] if rules else index, start)


def _suite(cases: list[re.Match[str]], ran: int, totals: Counter[str], notes: Notes) -> None:
    tool = notes.begin("unittest")
    total = totals["failures"] + totals["errors"] + totals["unexpected successes"]
    cases = cases[:total]
    for case in cases:
        if "_FailedTest" in case[2]:
            notes.add(tool, failure(case[1], "cannot be imported", stage=Stage.BUILD), case[1], COMPILE)
            ran -= 1
        else:
            notes.add(tool, failure(f"{case[1]} ({case[2]}){case[3]}"))
        if "_FailedTest" in case[2] or case[1] in ("setUpClass", "setUpModule"):
            notes.gaps.add(Gap(tool, CRASH, at=case[2]))
    notes.add_unnamed(tool, Stage.TESTS, total - len(cases))
    skipped = totals["skipped"] + totals["expected failures"]
    failed = {case.group(1, 2) for case in cases if "_FailedTest" not in case[2] and not case[1].startswith("setUp")}
    notes.tallies[tool] = Tally(ran - skipped, ran - skipped - len(failed), skipped)
