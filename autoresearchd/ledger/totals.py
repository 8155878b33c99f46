"""The total gain of a project's winners: as it was last measured, or as their own readings would have it."""

from itertools import accumulate

import msgspec

from autoresearchd.config.schema import Project
from autoresearchd.ledger import rows, standing
from autoresearchd.ledger.history import Past
from autoresearchd.state import live, paths


class Total(msgspec.Struct):
    detail: str  # What was compared, or why nothing could be.
    metric: rows.Measurement | None = None


def measured(project: Project, past: Past) -> Total | None:
    """Unless the winners or the evaluation have changed since."""
    saved = live.read(_name(project))
    try:
        return msgspec.convert(saved["total"], Total) if saved.get("of") == subject_of(project, past) else None
    except (KeyError, msgspec.ValidationError):
        return None


def save(project: Project, subject: str, total: Total) -> None:
    live.write(_name(project), of=subject, total=msgspec.to_builtins(total))


def curve(project: Project, past: Past, points: int) -> list[float]:
    """The compounded gain at evenly spaced experiments. Each reading was picked for being good, so it runs high."""
    sign, gains = -1 if project.direction == "lower" else 1, past.memory.gains
    marks = (
        [round(past.last_id * step / (points - 1)) for step in range(points)]
        if past.last_id >= points
        else range(past.last_id + 1)
    )
    levels = dict(zip(gains, accumulate((1 + sign * gain for gain in gains.values()), lambda a, b: a * b), strict=True))
    return [
        sign * (levels.get(max((number for number in levels if number <= mark), default=0), 1.0) - 1) for mark in marks
    ]


def subject_of(project: Project, past: Past) -> str:
    winners = [(row.id, row.commit) for row in past.wins if row.status in rows.WON]
    return standing.digest(winners, past.kept, standing.evaluation_digest(project))


def _name(project: Project) -> str:
    return f"total-{paths.tag(project.name)}"
