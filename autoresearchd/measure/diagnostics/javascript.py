"""tsc, eslint, jest and vitest."""

import re

from autoresearchd.measure.diagnostics.model import (
    COMPILE,
    CRASH,
    LOAD,
    SYNTAX,
    Gap,
    Notes,
    Stage,
    Tally,
    claim,
    diagnostic,
    failure,
    numbers,
)

_TSC = re.compile(r"(?:([^\s:][^:]*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) )?error TS(\d{1,6}): (.*)")
_TSC_END = re.compile(r"Found (\d{1,9}) errors?(?: in the same file,| in \d+ files\.$| in \S+:\d+$)")
_TSC_PARSER = {*range(1002, 1200), 1381, 1382, *range(1434, 1444), 2657, 17002, 17008} - {1149, 1192}

_PROBLEM = re.compile(r" +(\d+):\d+ +(error|warning) +(\S.*)")
_ESLINT_END = re.compile(r"✖ \d+ problems? \((.*)\)")

_TESTS_START = re.compile(r" ?(?:PASS|FAIL) +\S.*\.[cm]?[jt]sx?\b| RUN +v\d")
_TESTS_END = re.compile(r"(?:(Tests:)| +Tests ) +(\d+ [a-z]+.*|no tests)")
_JEST_FILE = re.compile(r" ?FAIL +(.*?\.[cm]?[jt]sx?)\b")
_JEST_CASE = re.compile(r"  ● (?!Console$)(.*)")
_VITEST_CASE = re.compile(r" FAIL +(.*?)(?: > (.*)| \[ .* \])$")
_UNLOADED = "Test suite failed to run"


def read_tsc(lines: list[str], notes: Notes) -> None:
    found = [match for line in lines if (match := _TSC.match(line))]
    # The checker uses some of the parser's codes, but it only runs once all files parse.
    unparsed = all(int(match[4]) in _TSC_PARSER for match in found)
    for match in found:
        file, line, message = match[1] or "", match[2] or match[3], f"TS{match[4]} {match[5]}"
        if not file or file.endswith(".json"):
            notes.add_blocker("tsc", diagnostic(Stage.BUILD, file, line, message), "", LOAD)
        elif unparsed:
            notes.add("tsc", diagnostic(Stage.BUILD, file, line, message), file, SYNTAX)
            notes.gaps.add(Gap("tsc", SYNTAX))
        else:
            notes.add("tsc", diagnostic(Stage.TYPES, file, line, message), file, rule=match[4])
    notes.add_unnamed(
        "tsc", Stage.TYPES, sum(int(end[1]) for line in lines if (end := _TSC_END.match(line))) - len(found)
    )


def read_eslint(lines: list[str], notes: Notes) -> None:
    summaries = [numbers(end[1]) for line in lines if (end := _ESLINT_END.match(line))]
    if not summaries:
        return
    is_strict = any(line.startswith("ESLint found too many warnings") for line in lines)
    levels = ("error", "warning") if is_strict else ("error",)
    total = sum(summary.get(level, 0) for summary in summaries for level in levels)
    file = ""
    for line in lines:
        if line[:1] != " ":
            file = line
        elif total and (problem := _PROBLEM.match(line)) and problem[2] in levels:
            total -= 1
            message = " ".join(problem[3].split())
            if message.startswith("Parsing error"):
                notes.add_blocker("eslint", diagnostic(Stage.BUILD, file, problem[1], message), file, SYNTAX)
            else:
                notes.add("eslint", diagnostic(Stage.LINT, file, problem[1], message), file, rule=message.split()[-1])
    notes.add_unnamed("eslint", Stage.LINT, total)


def read_tests(lines: list[str], notes: Notes) -> None:
    start = None
    for index, line in enumerate(lines):
        if start is None and _TESTS_START.match(line):
            start = index
        elif end := _TESTS_END.match(line):
            start = index if start is None else start
            _session(notes.begin("jest" if end[1] else "vitest"), lines[start:index], numbers(end[2]), notes)
            claim(lines, start, index + 1)
            start = None


def _session(tool: str, lines: list[str], totals: dict[str, int], notes: Notes) -> None:
    failed, passed = totals.get("failed", 0), totals.get("passed", 0)
    unnamed = failed
    for file, name in _failures(lines):
        if name == _UNLOADED:
            notes.add_blocker(tool, failure(file, name, file, Stage.BUILD), file, COMPILE)
        elif unnamed:
            unnamed -= 1
            notes.add(tool, failure(f"{file} > {name}", file=file), file)
    notes.add_unnamed(tool, Stage.TESTS, unnamed)
    skipped = totals.get("skipped", 0) + totals.get("todo", 0)
    notes.tallies[tool] = Tally(passed + failed, passed, skipped, shuffled=True)
    if not passed + failed:
        notes.gaps.add(Gap(tool, CRASH))


def _failures(lines: list[str]) -> list[tuple[str, str]]:
    """Each once: jest repeats them in a closing summary."""
    found, file = [], ""
    for line in lines:
        if case := _VITEST_CASE.match(line):
            found.append((case[1], case[2] or _UNLOADED))
        elif heading := _JEST_FILE.match(line):
            file = heading[1].removeprefix("./")
        elif case := _JEST_CASE.match(line):
            found.append((file, case[1]))
    return list(dict.fromkeys(found))
