"""The message of a winner's commit: what it does, the evidence, and the trailers by which it is found again."""

import textwrap

from autoresearchd.config.schema import Project
from autoresearchd.experiment.checks import guards
from autoresearchd.experiment.model import Evidence
from autoresearchd.log import benchmark_table, rows, wording
from autoresearchd.log.words import Series

_PROSE_WIDTH = 100


def write(row: rows.Experiment, evidence: Evidence, project: Project) -> str:
    body = "\n".join(_body(row, evidence, project)).rstrip()
    return _message(row, body)


def in_brief(*winners: rows.Experiment) -> str:
    """The message as far as the log alone can give it, for winners that have no commit of their own."""
    return "\n".join(_message(row, wording.grounds(row)) for row in winners)


def subject(row: rows.Experiment) -> str:
    return f"experiment: {row.description}"


def trailers(row: rows.Experiment) -> str:
    return f"Autoresearch-Project: {row.project}\nAutoresearch-Experiment: {row.id}"


def _message(row: rows.Experiment, body: str) -> str:
    return f"{subject(row)}\n\n{body}\n\n{trailers(row)}\n"


def _body(row: rows.Experiment, evidence: Evidence, project: Project) -> list[str]:
    grounds = wording.grounds(row)
    lines = [textwrap.fill(grounds, _PROSE_WIDTH) if row.judgement else grounds]
    if table := benchmark_table.lines(row.metric, benchmark_table.BRIEF):
        lines += ["", *table, ""]
    if any(comparison.inconclusive for comparison in evidence.comparisons):
        lines.append("It won on an earlier base. On this one, the gain was neither shown nor ruled out.")
    elif any(comparison.judged_on for comparison in evidence.comparisons):
        lines.append("It was compared on an earlier base, and not again on this one.")
    if row.exploratory:
        lines.append("EXPLORATORY: picked by its result, from the specifications in multiverse.md")
    if evidence.is_simpler:
        lines.append("Kept as simpler: it removes code, and is shown to be no worse.")
    for guard in project.guards:
        if guard.name in row.guards:
            gain = -guards.cost(guard, row.guards[guard.name])
            lines.append(f"Guard {guard.name}: gain {wording.percent(gain)}")
    if behaviour := wording.behaviour(row):
        lines.append(textwrap.fill(f"Behaviour: {behaviour}", _PROSE_WIDTH))
    if cost := wording.cost_in_context(row):
        lines.append(f"It {cost}.")
    if passed := _passed(evidence):
        lines.append("Passed: " + ", ".join(passed))
    return lines


def _passed(evidence: Evidence) -> list[str]:
    """Name what was really done. The config cannot tell, as it may have changed since the winner first won."""
    passed = []
    if evidence.has_passed_benchmarks:
        passed.append("checks")
    if any(comparison.series == Series.HOLDOUT for comparison in evidence.comparisons):
        passed.append("holdout")
    if evidence.is_approved:
        passed.append("critic")
    return passed
