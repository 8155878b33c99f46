"""Reads the output of mypy."""

import re

from autoresearchd.measure.diagnostics.model import Depth, Notes, Stage, Tool
from autoresearchd.measure.diagnostics.readers.common import Diagnostic, last

# b.py:2: error: Too few arguments for "abs"  [call-arg]
_ERROR = re.compile(r"(?P<file>[^\s:][^:]*\.pyi?)(?::(?P<line>\d+))?(?::\d+){0,3}: error: (?P<message>.*)")
# [call-arg]
_CODE = re.compile(r"\[(?P<code>[a-z-]+)\]$")
# Found 3 errors in 1 file (checked 2 source files)
# Found 2 errors in 1 file (errors prevented further checking)
# Success: no issues found in 1 source file
_SUMMARY = re.compile(
    r"Found (?P<total>\d{1,9}) errors? in \d+ files? \((?:checked|(?P<stopped>errors prevented))"
    r"|Success: no issues found"
)
_MOST_WRAPPED_LINES = 5


def read(lines: list[str], notes: Notes) -> None:
    found: list[Diagnostic] = []
    for index, line in enumerate(lines):
        if error := _ERROR.match(line):
            following = lines[index + 1 : index + 1 + _MOST_WRAPPED_LINES]
            found.append(_diagnostic(error, following))
        elif summary := _SUMMARY.match(line):
            total = int(summary["total"] or 0)
            _add(notes.begin(Tool.MYPY), found, total, notes, stopped=bool(summary["stopped"]))
            found = []
    if found:  # With --no-error-summary, nothing follows the errors.
        stopped = all(diagnostic.rule == "syntax" for diagnostic in found)
        _add(notes.begin(Tool.MYPY, loud=False), found, len(found), notes, stopped=stopped)


def _diagnostic(error: re.Match[str], following: list[str]) -> Diagnostic:
    message = " ".join(_unwrapped(error["message"], following).split())
    code = _CODE.search(message)
    rule = code["code"] if code else ""
    return Diagnostic(error["file"], error["line"], message, rule)


def _unwrapped(message: str, following: list[str]) -> str:
    """Joins a message that --pretty broke where the terminal ends, which moves with the line number's width."""
    whole = message
    for line in following:
        if _CODE.search(whole) or line.startswith(" ") or _ERROR.match(line):
            break
        whole += " " + line
    if _CODE.search(whole):
        return whole
    return message  # Without a code at the end, nothing shows that the lines belong together.


def _add(tool: str, found: list[Diagnostic], total: int, notes: Notes, *, stopped: bool) -> None:
    """Notes the `total` errors of one use of mypy. If it `stopped`, they kept it from checking any types."""
    for diagnostic in last(found, total):
        if stopped:
            notes.add_blocker(tool, diagnostic.error(Stage.BUILD), diagnostic.file, Depth.SYNTAX, stops=True)
        else:
            notes.add(tool, diagnostic.error(Stage.TYPES), diagnostic.file, rule=diagnostic.rule)
    named = len(found)
    if stopped and not found:
        stand_in = Diagnostic("", None, "mypy stopped before checking")
        notes.add_blocker(tool, stand_in.error(Stage.BUILD), "", Depth.SYNTAX)
        named = 1
    notes.add_unnamed(tool, Stage.TYPES, total - named)
