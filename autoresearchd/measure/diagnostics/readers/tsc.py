"""Reads the output of the TypeScript compiler."""

import re

from autoresearchd.measure.diagnostics.model import Depth, Gap, Notes, Stage, Tool
from autoresearchd.measure.diagnostics.readers.common import Diagnostic, matches

# "a.ts(1,5): ", or with --pretty "a.ts:1:5 - "
_POSITION = r"(?P<file>[^\s:][^:]*?)(?:\((?P<line>\d+),\d+\):|:(?P<pretty_line>\d+):\d+ -) "
# a.ts(1,5): error TS2322: Type 'string' is not assignable to type 'number'.
_ERROR = re.compile(rf"(?:{_POSITION})?error TS(?P<code>\d{{1,6}}): (?P<message>.*)")
# Found 3 errors in the same file, starting at: a.ts:1
_SUMMARY = re.compile(r"Found (?P<total>\d{1,9}) errors?(?: in the same file,| in \d+ files\.$| in \S+:\d+$)")

_PARSER_CODES = {*range(1002, 1200), 1381, 1382, *range(1434, 1444), 2657, 17002, 17008} - {1149, 1192}


def read(lines: list[str], notes: Notes) -> None:
    found = [_diagnostic(error) for error in matches(_ERROR, lines)]
    # The checker uses some of the parser's codes, but it only runs once all files parse.
    stopped_at_syntax = all(int(diagnostic.rule) in _PARSER_CODES for diagnostic in found)
    for diagnostic in found:
        if _is_about_config(diagnostic):
            notes.add_blocker(Tool.TSC, diagnostic.error(Stage.BUILD), "", Depth.LOAD)
        elif stopped_at_syntax:
            notes.add(Tool.TSC, diagnostic.error(Stage.BUILD), diagnostic.file, Depth.SYNTAX)
            notes.gaps.add(Gap(Tool.TSC, Depth.SYNTAX))
        else:
            notes.add(Tool.TSC, diagnostic.error(Stage.TYPES), diagnostic.file, rule=diagnostic.rule)
    total = sum(int(summary["total"]) for summary in matches(_SUMMARY, lines))
    notes.add_unnamed(Tool.TSC, Stage.TYPES, total - len(found))


def _diagnostic(error: re.Match[str]) -> Diagnostic:
    return Diagnostic(
        file=error["file"] or "",
        line=error["line"] or error["pretty_line"],
        message=f"TS{error['code']} {error['message']}",
        rule=error["code"],
    )


def _is_about_config(diagnostic: Diagnostic) -> bool:
    return not diagnostic.file or diagnostic.file.endswith(".json")
