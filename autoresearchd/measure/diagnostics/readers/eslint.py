"""Reads the output of ESLint, in its default format."""

import re

from autoresearchd.measure.diagnostics.model import Depth, Notes, Stage, Tool
from autoresearchd.measure.diagnostics.readers.common import Diagnostic, matches, totals_in

#   2:1  error    'b' is not defined    no-undef
_PROBLEM = re.compile(r" +(?P<line>\d+):\d+ +(?P<level>error|warning) +(?P<message>\S.*)")
# ✖ 4 problems (3 errors, 1 warning)
_SUMMARY = re.compile(r"✖ \d+ problems? \((?P<totals>.*)\)")


def read(lines: list[str], notes: Notes) -> None:
    summaries = matches(_SUMMARY, lines)
    if not summaries:
        return
    levels = _failing_levels(lines)
    total = 0
    for summary in summaries:
        totals = totals_in(summary["totals"])
        total += sum(totals[level] for level in levels)
    found = _diagnostics(lines, levels)
    for diagnostic in found[:total]:
        _add(diagnostic, notes)
    notes.add_unnamed(Tool.ESLINT, Stage.LINT, total - len(found))


def _failing_levels(lines: list[str]) -> list[str]:
    """Warnings count only if there are more than --max-warnings allows."""
    if any(line.startswith("ESLint found too many warnings") for line in lines):
        return ["error", "warning"]
    return ["error"]


def _diagnostics(lines: list[str], levels: list[str]) -> list[Diagnostic]:
    """Reads the problems, which are indented below the name of their file."""
    found = []
    file = ""
    for line in lines:
        if not line.startswith(" "):
            file = line
            continue
        problem = _PROBLEM.match(line)
        if problem and problem["level"] in levels:
            words = problem["message"].split()
            found.append(Diagnostic(file, problem["line"], " ".join(words), rule=words[-1]))
    return found


def _add(diagnostic: Diagnostic, notes: Notes) -> None:
    if diagnostic.message.startswith("Parsing error"):
        notes.add_blocker(Tool.ESLINT, diagnostic.error(Stage.BUILD), diagnostic.file, Depth.SYNTAX)
    else:
        notes.add(Tool.ESLINT, diagnostic.error(Stage.LINT), diagnostic.file, rule=diagnostic.rule)
