"""Where each experiment lies on a chart. Each segment has a panel and a scale of its own."""

import math
from dataclasses import dataclass
from itertools import groupby

from autoresearchd.log import rows, wording

WIDTH, HEIGHT = 920, 270
TOP, BOTTOM, STRIP = 26, 212, 234  # The plot's edges, and the row of experiments that have no reading.

_MOST_POINTS, _MOST_PANELS = 1000, 4
_AXIS, _GAP = 62, 14  # Room for a panel's labels, and after it.
_MARGIN = 0.45  # Of the winners' range. A loser further off than this is drawn at the edge.


@dataclass(frozen=True)
class Point:
    row: rows.Experiment
    x: float
    y: float
    shape: str  # dot, above, below (off the scale), or none (no reading).
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Panel:
    title: str
    left: float
    right: float
    points: list[Point]
    best: str  # An SVG path.
    ticks: list[tuple[float, str]]
    labels: list[Point]


def panels(closed: list[rows.Experiment], direction: str) -> list[Panel]:
    segments = _segments(closed[-_MOST_POINTS:])[-_MOST_PANELS:]
    weights = [len(group) + sum(len(each) for _, each in segments) / 4 for _, group in segments]
    found, left = [], 0.0
    for (segment, group), weight in zip(segments, weights, strict=True):
        right = left + WIDTH * weight / sum(weights)
        found.append(_panel(segment, group, direction, left + _AXIS, right - _GAP))
        left = right
    return found


def _segments(closed: list[rows.Experiment]) -> list[tuple[int, list[rows.Experiment]]]:
    """An experiment that has no segment, such as an interrupted one, stays with the one before it."""
    current = next((row.segment for row in closed if row.segment), 0)
    labelled = [(current := row.segment or current, row) for row in closed]
    return [(segment, [row for _, row in group]) for segment, group in groupby(labelled, lambda each: each[0])]


def _panel(segment: int, group: list[rows.Experiment], direction: str, left: float, right: float) -> Panel:
    readings = {row.id: row.metric for row in group if row.metric and row.segment == segment}
    direction = next((metric.direction for metric in readings.values() if metric.direction), direction)
    low, high = _range([row for row in group if row.id in readings])
    step = (right - left) / len(group)

    def height(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(max((value / 2 - low / 2) / (high / 2 - low / 2), 0), 1), 1)

    points = []
    for index, row in enumerate(group):
        x, metric = round(left + step * (index + 0.5), 1), readings.get(row.id)
        if metric is None:
            points.append(Point(row, x, STRIP, "none", None))
            continue
        sign = -1 if direction == "lower" else 1
        ends = [height(metric.before + sign * gain * abs(metric.before)) for gain in metric.interval or ()]
        shape = "above" if metric.after > high else "below" if metric.after < low else "dot"
        points.append(Point(row, x, height(metric.after), shape, (min(ends), max(ends)) if ends else None))
    first = next(iter(readings.values()), None)
    steps = "".join(
        f"H{point.x}V{point.y}" for point in points if point.row.status in rows.WON and point.shape != "none"
    )
    return Panel(
        title=f"segment {segment or 1}" + (f": {first.name}, {direction} is better" if first else ""),
        left=round(left, 1),
        right=round(right, 1),
        points=points,
        best=f"M{left:.1f},{height(first.before)}{steps}H{right:.1f}" if first else "",
        ticks=[(height(value), wording.number(value, first.unit)) for value in _ticks(low, high)] if first else [],
        labels=points[:: math.ceil(34 / step)],
    )


def _range(measured: list[rows.Experiment]) -> tuple[float, float]:
    metrics = [(row.status in rows.WON, row.metric) for row in measured if row.metric]
    core = [
        value for won, metric in metrics for value in ((metric.before, metric.after) if won else (metric.before,))
    ] or [0.0]
    reach = _MARGIN * (max(core) - min(core)) if any(won for won, _ in metrics) else abs(core[0]) / 2
    near = core + [metric.after for _, metric in metrics if min(core) - reach <= metric.after <= max(core) + reach]
    pad = (max(near) - min(near)) / 12 or abs(near[0]) / 20 or 1
    return min(near) - pad, max(near) + pad


def _ticks(low: float, high: float) -> list[float]:
    """Three to six round numbers."""
    rough = high / 4 - low / 4
    if not 1e-300 < rough < 1e300:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = min((factor * power for factor in (1, 2, 5, 10)), key=lambda each: abs(each - rough))
    return [number * step for number in range(math.ceil(low / step), math.floor(high / step) + 1)]
