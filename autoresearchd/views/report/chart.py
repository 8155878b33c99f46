"""Where each experiment lies on a chart. Each segment has a panel and a scale of its own."""

import math
from dataclasses import dataclass
from enum import StrEnum

from autoresearchd.log import rows, wording
from autoresearchd.stats.comparison import Direction
from autoresearchd.views.report.levels import Placed, place
from autoresearchd.views.report.scale import Scale, fitted_to

WIDTH = 920
HEIGHT = 270
STRIP = 234  # The height of the row of experiments that have no reading.
AXIS = 62  # Room for the numbers at a panel's left.

_GAP = 14  # After each panel.
_LABEL_WIDTH = 34  # Of an experiment's id beneath the plot.
_CHARACTER_WIDTH = 6
_MOST_POINTS = 1000
_MOST_PANELS = 4


class Shape(StrEnum):
    DOT = "dot"
    ABOVE = "above"  # Off the scale.
    BELOW = "below"
    NO_READING = "no_reading"


@dataclass(frozen=True)
class Point:
    row: rows.Experiment
    x: float
    y: float
    shape: Shape
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Tick:
    y: float
    label: str


@dataclass(frozen=True)
class Panel:
    title: str
    left: float
    right: float
    points: list[Point]
    labelled: list[Point]  # As many as have room for their ids.
    best: str  # An SVG path through the winners. It is empty if nothing was measured.
    ticks: list[Tick]

    @property
    def fitted_title(self) -> str:
        """The title, or in a narrow panel only the segment's number."""
        if self.right - self.left > _CHARACTER_WIDTH * len(self.title):
            return self.title
        return self.title.partition(":")[0]


@dataclass(frozen=True)
class _Segment:
    number: int
    experiments: list[rows.Experiment]

    @property
    def measured(self) -> list[rows.Experiment]:
        """Those with a measurement, unless it is of another segment and so has no place on this scale."""
        return [row for row in self.experiments if row.metric and row.segment == self.number]

    @property
    def measurements(self) -> list[rows.Measurement]:
        return [row.metric for row in self.measured if row.metric]


def panels(experiments: list[rows.Experiment], direction: Direction) -> list[Panel]:
    """Lay out a project's latest segments side by side. `direction` is the one that its config has now."""
    segments = _segments(experiments[-_MOST_POINTS:])[-_MOST_PANELS:]
    # Each has a fixed part besides its own count, so that a short segment is still wide enough to read.
    fixed_part = sum(len(segment.experiments) for segment in segments) / 4
    weights = [len(segment.experiments) + fixed_part for segment in segments]
    found = []
    left = 0.0
    for segment, weight in zip(segments, weights, strict=True):
        right = left + WIDTH * weight / sum(weights)
        found.append(_panel(segment, _direction(segment, direction), left + AXIS, right - _GAP))
        left = right
    return found


def _segments(experiments: list[rows.Experiment]) -> list[_Segment]:
    """Split experiments where their segment changes. One that has none, as if interrupted, stays with its neighbour."""
    if not experiments:
        return []
    numbers = [row.segment for row in experiments if row.segment] or [0]
    segments = [_Segment(numbers[0], [])]
    for row in experiments:
        if row.segment and row.segment != segments[-1].number:
            segments.append(_Segment(row.segment, []))
        segments[-1].experiments.append(row)
    return segments


def _direction(segment: _Segment, default: Direction) -> Direction:
    """Say which way was better at the time, which the config may no longer tell."""
    for metric in segment.measurements:
        if metric.direction:
            return metric.direction
    return default


def _panel(segment: _Segment, direction: Direction, left: float, right: float) -> Panel:
    placed = place(segment.measured, direction)
    scale = fitted_to(list(placed.values()))
    step = (right - left) / len(segment.experiments)
    points = []
    for index, row in enumerate(segment.experiments):
        x = round(left + step * (index + 0.5), 1)
        points.append(_point(row, placed.get(row.id), x, scale))
    labelled = points[:: math.ceil(_LABEL_WIDTH / step)]

    title = f"segment {segment.number or 1}"
    best = ""
    ticks = []
    if segment.measurements:
        first = segment.measurements[0]
        title += f": {first.name}, {direction} is better"
        best = f"M{left:.1f},{scale.y(first.before)}{_steps(points, placed)}H{right:.1f}"
        ticks = [Tick(scale.y(value), wording.number(value, first.unit)) for value in scale.ticks()]
    return Panel(title, round(left, 1), round(right, 1), points, labelled, best, ticks)


def _point(row: rows.Experiment, placed: Placed | None, x: float, scale: Scale) -> Point:
    if placed is None:
        return Point(row, x, STRIP, Shape.NO_READING)
    return Point(row, x, scale.y(placed.value), _shape(placed.value, scale), _interval(placed, scale))


def _shape(value: float, scale: Scale) -> Shape:
    if value > scale.high:
        return Shape.ABOVE
    if value < scale.low:
        return Shape.BELOW
    return Shape.DOT


def _interval(placed: Placed, scale: Scale) -> tuple[float, float] | None:
    if placed.interval is None:
        return None
    heights = [scale.y(end) for end in placed.interval]
    return min(heights), max(heights)


def _steps(points: list[Point], placed: dict[int, Placed]) -> str:
    """Write the part of an SVG path that steps to each winner in turn."""
    moving = {number for number, each in placed.items() if each.moves_line}
    return "".join(f"H{point.x}V{point.y}" for point in points if point.row.id in moving)
