"""The message of a winner's commit: what it does, the evidence, and the trailers by which it is found again."""

import textwrap

from autoresearchd.experiment.checks import guards
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Evidence
from autoresearchd.log import benchmark_table, rows, wording
from autoresearchd.log.words import Series

_PROSE_WIDTH = 100


def write(row: rows.Experiment, evidence: Evidence, mode: Mode) -> str:
    body = "\n".join(_body(row, evidence, mode)).rstrip()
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


def _body(row: rows.Experiment, evidence: Evidence, mode: Mode) -> list[str]:
    grounds = wording.grounds(row)
    lines = [textwrap.fill(grounds, _PROSE_WIDTH) if row.judgement else grounds]
    if table := benchmark_table.lines(row.metric, benchmark_table.BRIEF):
        lines += ["", *table, ""]
    if any(comparison.inconclusive for comparison in evidence.comparisons):
        lines.append("It won on an earlier base. On this one, the gain was neither shown nor ruled out.")
    if row.exploratory:
        lines.append("EXPLORATORY: picked by its result, from the specifications in multiverse.md")
    if evidence.is_simpler:
        lines.append("Kept as simpler: it removes code, and is shown to be no worse.")
    for guard in mode.project.guards:
        if guard.name in row.guards:
            gain = -guards.cost(guard, row.guards[guard.name])
            lines.append(f"Guard {guard.name}: gain {wording.percent(gain)}")
    if behaviour := wording.behaviour(row):
        lines.append(textwrap.fill(f"Behaviour: {behaviour}", _PROSE_WIDTH))
    if cost := wording.cost_in_context(row):
        lines.append(f"It {cost}.")
    if passed := _passed(evidence, mode):
        lines.append("Passed: " + ", ".join(passed))
    return lines


def _passed(evidence: Evidence, mode: Mode) -> list[str]:
    passed = []
    if mode.project.benchmarks and not mode.commands_may_fail:
        passed.append("checks")
    if any(comparison.series == Series.HOLDOUT for comparison in evidence.comparisons):
        passed.append("holdout")
    if mode.scrutiny.has_critic:
        passed.append("critic")
    return passed
