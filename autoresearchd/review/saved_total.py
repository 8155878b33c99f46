"""The total gain of a project's winners: as it was last measured, or as their own readings would have it."""

from datetime import datetime

import msgspec

from autoresearchd.base import live, paths
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.log.fold.history import Past
from autoresearchd.stats.comparison import fraction


class Total(msgspec.Struct):
    detail: str  # What was compared, or why nothing could be.
    metric: rows.Measurement | None = None
    time: datetime | None = None
    setting: str = ""  # A digest of the commits and the frozen files that it holds for.


def measured(project: Project, past: Past) -> Total | None:
    """Unless the winners or the evaluation have changed since."""
    saved = live.read(_name(project))
    try:
        return msgspec.convert(saved["total"], Total) if saved.get("of") == subject_of(project, past) else None
    except (KeyError, msgspec.ValidationError):
        return None


def save(project: Project, subject: str, total: Total) -> None:
    live.write(_name(project), of=subject, total=msgspec.to_builtins(total))


def forget(project: Project) -> None:
    live.file(_name(project)).unlink(missing_ok=True)


def curve(project: Project, past: Past, points: int) -> list[float]:
    """The compounded gain at evenly spaced experiments. Each reading was picked for being good, so it runs high."""
    won = {
        number: metric
        for number, metric in past.memory.gains.items()
        if metric.name == project.label and metric.direction in (None, project.direction)
    }
    if not (first := next((metric.before for metric in won.values()), 0)):
        return []
    level, gains = first, {0: 0.0}
    for number, metric in won.items():
        level = level * (metric.after / metric.before) if metric.before else metric.after
        gains[number] = fraction(first - level if project.direction == "lower" else level - first, first)
    steps = min(points - 1, past.last_id)
    marks = (round(past.last_id * step / max(steps, 1)) for step in range(steps + 1))
    return [gains[max(number for number in gains if number <= mark)] for mark in marks]


def subject_of(project: Project, past: Past) -> str:
    winners = [(row.id, row.commit) for row in past.wins if row.status in rows.WON]
    return digests.digest(winners, past.kept, digests.evaluation(project))


def _name(project: Project) -> str:
    return f"total-{paths.tag(project.name)}"
