"""What a project's experiments have come to, in a few lines."""

from autoresearchd.base import paths
from autoresearchd.base.text import count
from autoresearchd.config import digests
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Reason, Status
from autoresearchd.stats.comparison import Direction

# The outcomes that are counted by name. All others are "discarded".
_WORDS = {
    Status.KEEP: "kept",
    Status.HELD: "held",
    Status.REJECTED: "rejected",
    Status.REVERTED: "reverted",
    Reason.CONFIRMED: "confirmed",
    Reason.DISPROVEN: "disproven",
    Reason.INCONCLUSIVE: "inconclusive",
    Reason.UNDECIDED: "undecided",
    Status.ERROR: "in error",
}


def describe(project: Project, past: Past) -> str:
    """The baseline, the best reading and the counts."""
    lines = []
    if heading := caveat(past, project):
        if past.specifications:
            heading += f"; all are in {paths.shorten(paths.multiverse_file(project.name))}"
        lines.append(heading)
    if readings := _readings(project, past):
        lines.append(readings)
    lines.append(_counts(project, past))
    if project.makes_findings:
        lines += past.findings.summary()
    return "\n".join(lines)


def caveat(past: Past, project: Project | None = None) -> str:
    """What must head every report on a project that has picked among analyses. Empty for any other project."""
    is_exploratory = project is not None and project.integrity == Integrity.EXPLORATORY
    if is_exploratory or past.specifications:
        return wording.exploratory(past.specifications)
    return ""


def best(project: Project, past: Past) -> rows.Experiment | None:
    """The winner with the best reading under the present evaluation. Of equals, it is the latest."""
    baseline = past.segment.baseline
    if baseline is None:
        return None
    winners = [row for row in reversed(_wins_in_force(past, baseline)) if row.id not in past.segment.outdated]
    pick = min if project.direction == Direction.LOWER else max
    return pick(winners, key=_reading_of, default=None)


def _wins_in_force(past: Past, baseline: rows.Baseline) -> list[rows.Experiment]:
    return [row for row in past.wins if row.status.is_win and row.segment == baseline.segment]


def _reading_of(row: rows.Experiment) -> float:
    return row.metric.after if row.metric else 0


def _counts(project: Project, past: Past) -> str:
    counts = {word: past.memory.outcomes.get(outcome, 0) for outcome, word in _WORDS.items()}
    counts["discarded"] = past.experiments - sum(counts.values())
    always_shown = ["confirmed"] if project.makes_findings else ["kept", "discarded"]
    shown = [f"{number} {word}" for word, number in counts.items() if number or word in always_shown]
    return f"{count(past.experiments, 'experiment')}: {', '.join(shown)}; ${past.spent_usd:.2f} spent"


def _readings(project: Project, past: Past) -> str | None:
    baseline = past.segment.baseline
    if baseline is None or past.segment.first is None or baseline.commands != digests.evaluation(project):
        return None
    first = wording.number(past.segment.first, baseline.unit)
    winner = best(project, past)
    if winner and winner.metric:
        top = f"{wording.number(winner.metric.after, baseline.unit)} (#{winner.id})"
    elif not _wins_in_force(past, baseline):
        top = f"{first} (no gain)"
    elif past.segment.latest is not None:
        top = f"{wording.number(past.segment.latest, baseline.unit)} (since the revert)"
    else:
        top = "not measured since the revert"
    line = f"{project.with_suite(baseline.suite).label}: baseline {first}, best {top}"
    if any(0 < row.segment < baseline.segment for row in past.wins):
        line += ", since the evaluation last changed"
    return line
