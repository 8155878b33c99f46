"""The table of meters, and choosing one for a project."""

from autoresearchd.config.schema import Project
from autoresearchd.log.words import Series
from autoresearchd.measure.meters.command import CommandMeter
from autoresearchd.measure.meters.metric_line import MetricLine
from autoresearchd.measure.meters.wall_time import WallTime
from autoresearchd.measure.runner import Runner

# A project gets the first that suits its metric.
METERS: list[type[CommandMeter]] = [
    MetricLine,
    WallTime,
]


def create(runner: Runner, project: Project, series: Series = Series.METRIC, unit: str = "") -> CommandMeter:
    return _meter_of(project)(runner, project, series, unit)


def describe(project: Project) -> str:
    """Tell an agent what is measured, and which way is better."""
    what = _meter_of(project).describe(project.metric, project.measured)
    return f"{what} {project.direction.capitalize()} is better."


def warning(project: Project, value: float | None) -> str | None:
    if value is None:
        return None
    return _meter_of(project).warning(project.measured, value)


def has_reading(project: Project, output: str) -> bool:
    return _meter_of(project).has_reading(project.metric, output)


def _meter_of(project: Project) -> type[CommandMeter]:
    suitable = [meter for meter in METERS if meter.suits(project.metric)]
    return suitable[0]
