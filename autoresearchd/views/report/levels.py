"""The values at which a chart draws experiments.

A machine's speed drifts, so readings from different times cannot be compared. Their gains can.
So the line starts at the first reading, and each experiment lies at its own gain from the line.
"""

import math
from dataclasses import dataclass

from autoresearchd.log import rows
from autoresearchd.stats.comparison import Direction, fraction
from autoresearchd.stats.ratios import after_gain


@dataclass(frozen=True, kw_only=True)
class Placed:
    level: float  # Of the line, as it reaches this experiment.
    value: float
    interval: tuple[float, float] | None
    is_win: bool
    moves_line: bool


def place(experiments: list[rows.Experiment], direction: Direction) -> dict[int, Placed]:
    """Place the measured experiments of one segment, by their ids."""
    measured = [(row, row.metric) for row in experiments if row.metric]
    if not measured:
        return {}
    level = measured[0][1].before
    placed = {}
    for row, metric in measured:
        base = level or metric.before  # No gain can be taken from 0.
        value = _value(metric, base)
        is_win = row.status.is_win
        moves_line = is_win and (_is_better(value, level, direction) or _is_clear_loss(metric, direction))
        interval = _interval(metric, base, direction)
        placed[row.id] = Placed(level=level, value=value, interval=interval, is_win=is_win, moves_line=moves_line)
        if moves_line:
            level = value
    return placed


def _value(metric: rows.Measurement, base: float) -> float:
    """Give what the candidate would have read, had its base read `base`."""
    change = metric.after - metric.before
    if metric.before:
        change = fraction(change, metric.before) * abs(base)
    value = base + change
    if not math.isfinite(value):  # Huge readings may overflow.
        return metric.after
    return value


def _interval(metric: rows.Measurement, base: float, direction: Direction) -> tuple[float, float] | None:
    if metric.interval is None:
        return None
    low, high = metric.interval
    return after_gain(base, low, direction), after_gain(base, high, direction)


def _is_clear_loss(metric: rows.Measurement, direction: Direction) -> bool:
    """Whether it is worse by more than noise. A winner can be: repairing a build may uncover errors."""
    if metric.interval:
        _, highest_gain = metric.interval
        return highest_gain < 0
    return _is_better(metric.before, metric.after, direction)


def _is_better(value: float, other: float, direction: Direction) -> bool:
    if direction == Direction.LOWER:
        return value < other
    return value > other
