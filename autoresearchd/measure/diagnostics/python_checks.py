"""mypy and ruff."""

import re
from itertools import pairwise

from autoresearchd.measure.diagnostics.model import SYNTAX, Notes, Stage, diagnostic, numbers

_MYPY = re.compile(r"([^\s:][^:]*\.pyi?)(?::(\d+))?(?::\d+){0,3}: error: (.*)")
_MYPY_END = re.compile(r"Found (\d{1,9}) errors? in \d+ files? \((checked|errors prevented)|Success: no issues found")
_CODE = re.compile(r"\[([a-z-]+)\]$")

_FILE = r"(?P<file>[^\s:][^:]*\.(?:pyi?|ipynb|toml|md))(?::cell \d+)?"
_RULE = r"(?P<rule>[A-Z]+\d+|SyntaxError(?=:)|(?!error:|warning:|note:|help:)[a-z][a-z0-9-]+(?=:)):? (?:\[\*\] )?"
_CONCISE = re.compile(rf"{_FILE}:(?P<line>\d+):\d+: {_RULE}(?P<message>.*)")
_TITLE = re.compile(rf"{_RULE}(?P<message>.*)")
_ARROW = re.compile(rf" *--> {_FILE}:(?P<line>\d+):\d+$")
_OLD_FORMAT = re.compile(rf"(?:Would reformat:|error: Failed to (?P<parse>parse)) {_FILE}(?::(?P<line>\d+))?")
_CHECK_END = re.compile(r"Found \d+ errors?(?: \(\d+ fixed, \d+ remaining\))?\.$|All checks passed!$")
_FORMAT_END = re.compile(r"\d+ files? (?:would be reformatted|already formatted)")
_UNPARSED = ("invalid-syntax", "SyntaxError", "E999")

_Found = tuple[str, str, str, str]  # File, line, rule and message.


def read_mypy(lines: list[str], notes: Notes) -> None:
    found: list[_Found] = []
    for index, line in enumerate(lines):
        if match := _MYPY.match(line):
            message = _unwrapped(match[3], lines[index + 1 : index + 6])
            code = _CODE.search(message)
            found.append((match[1], match[2], code[1] if code else "", message))
        elif end := _MYPY_END.match(line):
            _add_mypy(notes.begin("mypy"), found, int(end[1] or 0), end[2] == "errors prevented", notes)
            found = []
    if found:
        stopped = all(rule == "syntax" for _, _, rule, _ in found)
        _add_mypy(notes.begin("mypy", loud=False), found, len(found), stopped, notes)


def _unwrapped(message: str, following: list[str]) -> str:
    """--pretty breaks a message where the terminal ends, which moves with the line number's width."""
    whole = message
    for line in following:
        if _CODE.search(whole) or line.startswith(" ") or _MYPY.match(line):
            break
        whole += " " + line
    return " ".join((whole if _CODE.search(whole) else message).split())


def _add_mypy(tool: str, found: list[_Found], total: int, stopped: bool, notes: Notes) -> None:
    for file, line, rule, message in found[max(len(found) - total, 0) :]:
        if stopped:
            notes.add_blocker(tool, diagnostic(Stage.BUILD, file, line, message), file, SYNTAX, stops=True)
        else:
            notes.add(tool, diagnostic(Stage.TYPES, file, line, message), file, rule=rule)
    if stopped and not found:
        notes.add_blocker(tool, diagnostic(Stage.BUILD, "", None, "mypy stopped before checking"), "", SYNTAX)
    notes.add_unnamed(tool, Stage.TYPES, total - max(len(found), stopped))


def read_ruff(lines: list[str], notes: Notes) -> None:
    found: list[_Found] = []
    for before, line in pairwise(["", *lines]):
        if entry := _ruff_entry(before, line):
            found.append(entry)
        elif _FORMAT_END.match(line):
            _add_ruff(notes.begin("ruff format"), found, notes)
            found = []
        elif _CHECK_END.match(line) and (found or line.startswith("All") or "0 remaining" in line):  # tsc's is alike.
            totals = numbers(line)
            total = totals.get("remaining", totals.get("error", 0))
            tool = notes.begin("ruff")
            _add_ruff(tool, found[max(len(found) - total, 0) :], notes)
            notes.add_unnamed(tool, Stage.LINT, total - len(found))
            found = []
    if found:
        is_format = any(rule == "unformatted" for _, _, rule, _ in found)
        _add_ruff(notes.begin("ruff format" if is_format else "ruff", loud=False), found, notes)


def _ruff_entry(before: str, line: str) -> _Found | None:
    if match := _CONCISE.match(line):
        return match["file"], match["line"], match["rule"], match["message"]
    if (arrow := _ARROW.match(line)) and (title := _TITLE.match(before)):
        return arrow["file"], arrow["line"], title["rule"], title["message"]
    if old := _OLD_FORMAT.match(line):
        return old["file"], old["line"], "invalid-syntax" if old["parse"] else "unformatted", ""
    return None


def _add_ruff(tool: str, found: list[_Found], notes: Notes) -> None:
    for file, line, rule, message in found:
        if rule in _UNPARSED:
            notes.add_blocker(tool, diagnostic(Stage.BUILD, file, line, f"{rule} {message}"), file, SYNTAX)
        else:
            notes.add(tool, diagnostic(Stage.LINT, file, line, f"{rule} {message}"), file, rule=rule)
