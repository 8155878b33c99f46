"""The table of meters, and choosing one for a project."""

from collections.abc import Callable
from typing import TypeVar

from autoresearchd.config.schema import Project
from autoresearchd.log.words import Series
from autoresearchd.measure.meters.command import CommandMeter
from autoresearchd.measure.meters.metric_line import MetricLine
from autoresearchd.measure.meters.suite import SuiteMeter
from autoresearchd.measure.meters.wall_time import SuiteFound, WallTime
from autoresearchd.measure.runner import Runner

T = TypeVar("T")

# A project gets the first that suits its metric.
METERS: list[type[CommandMeter]] = [
    MetricLine,
    SuiteMeter,
    WallTime,
]


def create(runner: Runner, project: Project, series: Series = Series.METRIC, unit: str = "") -> CommandMeter:
    return _meter_of(project)(runner, project, series, unit)


def create_by_trying(
    runner: Runner, project: Project, first_run: Callable[[CommandMeter], T], unit: str = ""
) -> tuple[CommandMeter, T]:
    """Create a meter and make its first run. That may show that the commands run a suite, which is then the metric."""
    meter = create(runner, project, unit=unit)
    if isinstance(meter, WallTime) and project.metric.may_be_suite:
        meter.looks_for_suite = True
        try:
            return meter, first_run(meter)
        except SuiteFound as found:
            return create_by_trying(runner, project.with_suite(found.suite), first_run)
        finally:
            meter.looks_for_suite = False
    return meter, first_run(meter)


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
