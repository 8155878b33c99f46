"""A project's config and history in the terms of the statistics, and their decisions in the terms of the log."""

from dataclasses import replace

from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Series
from autoresearchd.stats.comparison import COUNTED_RUNS, Decision, Direction, Rule
from autoresearchd.stats.noise import Noise, Readings, learn_noise


def rule_of(project: Project, series: Series = Series.METRIC, *, or_equal: bool = False) -> Rule:
    """What counts as a win. On the holdout the gain must show, but may have any size."""
    min_effect = project.metric.min_effect or 0.0
    if series == Series.HOLDOUT and not or_equal:
        min_effect = 0.0
    return Rule(project.direction, min_effect, project.metric.max_runs or COUNTED_RUNS, or_equal)


def noise_of(project: Project, segment: Segment, series: Series = Series.METRIC) -> Noise:
    """The noise that a segment's readings have shown so far."""
    logged = segment.readings.get(series, [])
    noise = learn_noise([Readings(row.tree, tuple(row.base), tuple(row.candidate), row.same) for row in logged])
    can_vary = project.metric.is_wall_time or project.cases or series in segment.varied
    if can_vary:
        return replace(noise, constant=False)
    return noise


def measurement(project: Project, decision: Decision, unit: str) -> rows.Measurement:
    interval = decision.interval
    is_amount = min(decision.before, decision.after) > 0
    if interval and is_amount and project.direction == Direction.LOWER:
        lowest, highest = interval
        interval = (lowest, min(highest, 1.0))  # A time or a size cannot fall by more than all of it.
    return rows.Measurement(
        name=project.label,
        before=decision.before,
        after=decision.after,
        runs=decision.runs,
        gain=decision.gain,
        interval=interval,
        unit=unit,
    )
