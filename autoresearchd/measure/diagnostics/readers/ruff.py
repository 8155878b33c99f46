"""Reads the output of `ruff check` and `ruff format --check`."""

import re
from itertools import pairwise

from autoresearchd.measure.diagnostics.model import Depth, Notes, Stage, Tool
from autoresearchd.measure.diagnostics.readers.common import Diagnostic, last, totals_in

# a.py, or book.ipynb:cell 3
_FILE = r"(?P<file>[^\s:][^:]*\.(?:pyi?|ipynb|toml|md))(?::cell \d+)?"
# F401, SyntaxError or invalid-syntax, but not the labels with which other tools begin a line.
_RULE = r"(?P<rule>[A-Z]+\d+|SyntaxError(?=:)|(?!error:|warning:|note:|help:)[a-z][a-z0-9-]+(?=:))"
_RULE_AND_MESSAGE = rf"{_RULE}:? (?:\[\*\] )?(?P<message>.*)"

# a.py:1:8: F401 [*] `os` imported but unused
_CONCISE = re.compile(rf"{_FILE}:(?P<line>\d+):\d+: {_RULE_AND_MESSAGE}")
# F401 [*] `os` imported but unused
_TITLE = re.compile(_RULE_AND_MESSAGE)
#  --> a.py:1:8
_ARROW = re.compile(rf" *--> {_FILE}:(?P<line>\d+):\d+$")
# Would reformat: a.py
# error: Failed to parse a.py:3:7: Expected a parameter
_OLD_FORMATTER = re.compile(rf"(?:Would reformat:|error: Failed to (?P<unparsed>parse)) {_FILE}(?::(?P<line>\d+))?")
# Found 3 errors (1 fixed, 2 remaining).
_CHECK_SUMMARY = re.compile(r"Found \d+ errors?(?: \(\d+ fixed, \d+ remaining\))?\.$|All checks passed!$")
# 1 file would be reformatted, 1 file already formatted
_FORMAT_SUMMARY = re.compile(r"\d+ files? (?:would be reformatted|already formatted)")

_UNFORMATTED = "unformatted"
_INVALID_SYNTAX = "invalid-syntax"
_SYNTAX_RULES = (_INVALID_SYNTAX, "SyntaxError", "E999")


def read(lines: list[str], notes: Notes) -> None:
    found: list[Diagnostic] = []
    for previous, line in pairwise(["", *lines]):
        if diagnostic := _diagnostic(previous, line):
            found.append(diagnostic)
        elif _FORMAT_SUMMARY.match(line):
            _add(notes.begin(Tool.RUFF_FORMAT), found, notes)
            found = []
        elif _ends_check(line, found):
            _add_check(line, found, notes)
            found = []
    if found:
        _add(notes.begin(_tool_behind(found), loud=False), found, notes)


def _diagnostic(previous: str, line: str) -> Diagnostic | None:
    """Reads a diagnostic in any of ruff's formats. The full format has its title on the previous line."""
    if concise := _CONCISE.match(line):
        return _titled(concise, concise["rule"], concise["message"])
    if arrow := _ARROW.match(line):
        title = _TITLE.match(previous)
        if title:
            return _titled(arrow, title["rule"], title["message"])
    if old := _OLD_FORMATTER.match(line):
        rule = _INVALID_SYNTAX if old["unparsed"] else _UNFORMATTED
        return _titled(old, rule, "")
    return None


def _titled(position: re.Match[str], rule: str, message: str) -> Diagnostic:
    return Diagnostic(position["file"], position["line"], f"{rule} {message}", rule)


def _ends_check(line: str, found: list[Diagnostic]) -> bool:
    if not _CHECK_SUMMARY.match(line):
        return False
    # tsc also prints "Found 2 errors.", so that is ruff's only after diagnostics of ruff's.
    return bool(found) or line.startswith("All") or "0 remaining" in line


def _add_check(summary: str, found: list[Diagnostic], notes: Notes) -> None:
    totals = totals_in(summary)
    total = totals.get("remaining", totals["error"])
    tool = notes.begin(Tool.RUFF)
    _add(tool, last(found, total), notes)
    notes.add_unnamed(tool, Stage.LINT, total - len(found))


def _tool_behind(found: list[Diagnostic]) -> Tool:
    """Tells the formatter from the linter where no summary does."""
    if any(diagnostic.rule == _UNFORMATTED for diagnostic in found):
        return Tool.RUFF_FORMAT
    return Tool.RUFF


def _add(tool: str, found: list[Diagnostic], notes: Notes) -> None:
    for diagnostic in found:
        if diagnostic.rule in _SYNTAX_RULES:
            notes.add_blocker(tool, diagnostic.error(Stage.BUILD), diagnostic.file, Depth.SYNTAX)
        else:
            notes.add(tool, diagnostic.error(Stage.LINT), diagnostic.file, rule=diagnostic.rule)
