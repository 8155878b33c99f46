"""The total gain of a project's winners: as it was last measured, or as their own readings would have it."""

from bisect import bisect_right
from datetime import datetime

import msgspec

from autoresearchd.base import live, paths
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.stats.comparison import Direction, fraction


class Total(msgspec.Struct):
    detail: str  # What was compared, or why nothing could be.
    metric: rows.Measurement | None = None
    time: datetime | None = None
    setting: str = ""  # A digest of the commits and the frozen files that it holds for.


def measured(project: Project, past: Past) -> Total | None:
    """Give the total as it was last measured, or None if the winners or the evaluation have changed since."""
    saved = live.read(_name(project))
    if saved.get("of") != subject_of(project, past):
        return None
    try:
        return msgspec.convert(saved.get("total"), Total)
    except msgspec.ValidationError:
        return None


def save(project: Project, subject: str, total: Total) -> None:
    live.write(_name(project), of=subject, total=msgspec.to_builtins(total))


def forget(project: Project) -> None:
    live.file(_name(project)).unlink(missing_ok=True)


def subject_of(project: Project, past: Past) -> str:
    """Make a digest of what a total is about: the winners, and the evaluation."""
    winners = [(row.id, row.commit) for row in past.wins if row.status.is_win]
    return digests.digest(winners, past.kept, digests.evaluation(project))


def curve(project: Project, past: Past, points: int) -> list[float]:
    """Give the compounded gain at evenly spaced experiments, from before the first to the last.

    Each winner's reading was picked for being good, so the curve runs high.
    """
    gains = _compounded_gains(project, past)
    if not gains:
        return []
    steps = min(points - 1, past.last_id)
    winners = sorted(gains)
    values = []
    for step in range(steps + 1):
        experiment = round(past.last_id * step / max(steps, 1))
        last_win = winners[bisect_right(winners, experiment) - 1]
        values.append(gains[last_win])
    return values


def _compounded_gains(project: Project, past: Past) -> dict[int, float]:
    """Give the gain so far after each winner, by its id, and after 0 for the start. Empty if there is no scale."""
    if project.learns_from_transcripts:
        return {}
    project = project.with_suite(past.segment.suite)
    won = _gains_in_present_metric(project, past)
    if not won:
        return {}
    first = next(iter(won.values())).before
    if first == 0:
        return {}
    direction = project.direction
    level = first
    gains = {0: 0.0}
    for number, metric in won.items():
        if metric.before:
            level *= metric.after / metric.before
        else:
            level = metric.after
        gains[number] = _gain(direction, first, level)
    return gains


def _gains_in_present_metric(project: Project, past: Past) -> dict[int, rows.Measurement]:
    name = project.label
    directions = (None, project.direction)
    gains = past.memory.gains.items()
    return {number: metric for number, metric in gains if metric.name == name and metric.direction in directions}


def _gain(direction: Direction, before: float, after: float) -> float:
    if direction == Direction.LOWER:
        return fraction(before - after, before)
    return fraction(after - before, before)


def _name(project: Project) -> str:
    return f"total-{paths.tag(project.name)}"
