"""cargo build, check, clippy and test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearchd.measure.diagnostics.model import (
    BORROW,
    COMPILE,
    CRASH,
    LATE,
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
    numbers,
)

_TESTS = "cargo test"

_STATUS = re.compile(r" +(?:(?:Compiling|Checking) (\S+) v\d|Finished .*target\(s\))")
_ERROR = re.compile(r"(?:([^\s:]+\.rs):(\d+):\d+: )?error(?:\[E(\d{4})\])?: (.*)")
_ARROW = re.compile(r" *--> ([^:]+):(\d+):\d+$")
_LINT_NOTE = re.compile(r" *= (?:note|help): .*(?:`-[DF] |#\[(?:deny|forbid)\(|rust-clippy)")
_UNCOMPILED = re.compile(r"error: could not compile `([^`]+)`(?: \(([^)]*)\))?(?: due to (\d{1,9}))?")
_UNRESOLVED = {432, 433, 463, 583}
_BORROWING = {373, 381, 382, 384, 499, *range(500, 511), 515, 521, 594, 596, 597, 713, 716}

_BINARY = re.compile(r" +(?:Running (?:unittests )?(\S+) \(.*?([^/\\]+)-[0-9a-f]+(?:\.exe)?\)|(Doc-tests \S+))$")
_RUNNING = re.compile(r"running \d+ tests?$")
_CASE = re.compile(r"test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)")
_RESULT = re.compile(r"test result: (?:ok|FAILED)\. (.*)")
_GAVE_UP = re.compile(r"error: (?:doc)?test failed, to rerun")
_PANICKED = re.compile(r"thread '([^']+)' (?:\(\d+\) )?panicked at (?:'.*', )?(([^\s:]+):\d+)")
_DOC_LINE = re.compile(r" \(line \d+\)")


@dataclass
class _Found:
    file: str
    line: str
    code: int
    message: str
    has_lint_note: bool = False


def read_compiler(lines: list[str], notes: Notes) -> None:
    crates: dict[str, list[_Found]] = {}
    totals: dict[str, int] = {}
    broken_libraries = set()
    for end, found in _failed_targets(lines):
        crates.setdefault(end[1], []).extend(found)
        totals[end[1]] = max(totals.get(end[1], 0), int(end[3] or 1))  # Targets share files, and so errors.
        if end[2] in (None, "lib", "build script"):
            broken_libraries.add(end[1])
    for crate, found in crates.items():
        _add_crate(crate, found, 0 if crate in broken_libraries else LATE, notes)
    listed = sum(max(len(found), 1) for found in crates.values())
    notes.add_unnamed("cargo", Stage.BUILD, sum(totals.values()) - listed, SYNTAX)
    if statuses := [status[1] for line in lines if (status := _STATUS.match(line))]:
        notes.tools["cargo"] = True
        if crates or not statuses[-1]:
            notes.built |= set(filter(None, statuses)) - set(crates)
        else:  # Neither finished nor refused by the compiler, as when a build script fails.
            notes.gaps.add(Gap("cargo", NOWHERE))


def _failed_targets(lines: list[str]) -> Iterator[tuple[re.Match[str], list[_Found]]]:
    pending: list[_Found] = []
    current = None
    for line in lines:
        if end := _UNCOMPILED.match(line):
            yield end, [each for each in pending if each.file or each.code]
            pending, current = [], None
        elif error := _ERROR.match(line):
            current = _Found(error[1] or "", error[2] or "", int(error[3] or 0), error[4])
            pending.append(current)
        elif line.startswith("warning"):
            current = None
        elif current and not current.file and (arrow := _ARROW.match(line)):
            current.file, current.line = arrow[1], arrow[2]
        elif current and _LINT_NOTE.match(line):
            current.has_lint_note = True


def _add_crate(crate: str, found: list[_Found], offset: int, notes: Notes) -> None:
    """`offset` puts the errors of binaries and tests deeper than those of the library that they need."""
    if not found:
        notes.add_blocker("cargo", failure(crate, "does not compile", stage=Stage.BUILD), crate, SYNTAX, stops=True)
    has_lints = any(each.has_lint_note for each in found)  # Only a lint's first error carries the note.
    for each in found:
        if has_lints and not each.code:
            error = diagnostic(Stage.LINT, each.file, each.line, each.message)
            notes.add("clippy", error, crate, offset + LATE, re.sub("`[^`]*`", "", each.message))
            notes.gaps |= {Gap("clippy", offset + LATE, crate), Gap("clippy", NOWHERE, at=crate)}
        else:
            error = diagnostic(Stage.BUILD, each.file, each.line, each.message)
            notes.add_blocker("cargo", error, crate, offset + _depth(each.code), stops=True)


def _depth(code: int) -> int:
    if not code:
        return SYNTAX
    return NAMES if code in _UNRESOLVED else BORROW if code in _BORROWING else COMPILE


def read_tests(lines: list[str], notes: Notes) -> None:
    start, binary, place, seen = None, "", "", 0
    goes_on = any(re.match(r"error: \d+ targets? failed", line) for line in lines)
    for index, line in enumerate(lines):
        if start is not None and (_RESULT.match(line) or _GAVE_UP.match(line)):
            _binary(place, lines[start : index + 1], notes)
            claim(lines, start, index + 1)
            start = None
        elif start is None and (named := _BINARY.match(line)):
            binary = named[3] or f"{named[2]} {named[1]}"
        elif start is None and _RUNNING.match(line):
            seen += 1
            start, place, binary = index, binary or f"binary {seen}", ""  # -q does not name them.
        if _GAVE_UP.match(line) and place and not goes_on:
            notes.gaps.add(Gap(_TESTS, NOWHERE, at=place))
    if start is not None:
        _binary(place, lines[start:], notes)
        claim(lines, start, len(lines))


def _binary(place: str, lines: list[str], notes: Notes) -> None:
    notes.tools[_TESTS] = True
    lines = [_DOC_LINE.sub("", line) for line in lines]
    lists = [index for index, line in enumerate(lines) if line in ("failures:", "successes:")]
    cases = [case for line in lines[: lists[0] if lists else None] if (case := _CASE.match(line))]
    passing = [case[1] for case in cases if case[2] == "ok"]
    notes.skipping |= {(_TESTS, f"{case[1]} ({place})") for case in cases if case[2] == "ignored"}
    notes.passing |= {(_TESTS, f"{name} ({place})") for name in passing}
    if result := _RESULT.match(lines[-1]):
        totals = numbers(result[1])
        names = [line.strip() for line in lines[lists[-1] + 1 : -1]][: totals.get("failed", 0)] if lists else []
    else:
        names = [case[1] for case in cases if case[2] == "FAILED"]
        totals = {"passed": len(passing), "failed": len(names)}
        notes.add_blocker(_TESTS, failure(place, "the test binary crashed"), place, CRASH)
    panics = {
        panic[1]: (f"{panic[2]} {lines[index + 1]}", panic[3])
        for index, line in enumerate(lines[:-1])
        if (panic := _PANICKED.match(line))
    }
    for name in names:
        notes.add(_TESTS, failure(f"{name} ({place})", *panics.get(name, ("", ""))), place)
    notes.add_unnamed(_TESTS, Stage.TESTS, totals.get("failed", 0) - len(names))
    tally = notes.tallies.setdefault(_TESTS, Tally())
    tally.ran += totals.get("passed", 0) + totals.get("failed", 0)
    tally.passed += totals.get("passed", 0)
    tally.skipped += totals.get("ignored", 0)
