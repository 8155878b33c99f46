"""A project's config and history in the terms of the statistics, and their decisions in the terms of the log."""

from collections.abc import Mapping
from statistics import median

from msgspec.structs import replace

from autoresearchd.config.choices import PairingChoice
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Comparison, Sample, pairs_of, suite_pairs_of
from autoresearchd.log.words import Pairing, Series, Side
from autoresearchd.stats.comparison import COUNTED_RUNS, Decision, Direction, Part, Rule
from autoresearchd.stats.leads import leads_of
from autoresearchd.stats.noise import Noise, Readings, learn_noise

MOST_RUNS = 4000  # Of the timed test. This bounds the samples that are saved, where a run takes milliseconds.
_FEWEST_RUNS_TOGETHER = 24  # The timed test and the runs alone can show nothing with fewer.


def is_timed(project: Project, segment: Segment, series: Series = Series.METRIC) -> bool:
    """Whether comparisons go on for as long as they need. If not, runs are dear or needless, and are counted."""
    if project.with_suite(segment.suite).metric.is_suite:
        return True
    if segment.is_slow or project.runs_are_dear:
        return False
    if noise_of(project, segment, series).constant:
        return False
    most_runs = project.metric.max_runs or MOST_RUNS
    if project.metric.pairing == PairingChoice.TOGETHER:
        return most_runs >= _FEWEST_RUNS_TOGETHER
    return most_runs > COUNTED_RUNS


def counted_rule(project: Project) -> Rule:
    metric = project.metric
    return Rule(project.direction, metric.min_effect or 0.0, metric.max_runs or COUNTED_RUNS, by_ratio=True)


def rule_of(project: Project, segment: Segment, series: Series = Series.METRIC, *, or_equal: bool = False) -> Rule:
    """What counts as a win. On the holdout the gain must show, but may have any size."""
    rule = replace(counted_rule(project), or_equal=or_equal)
    if series == Series.HOLDOUT and not or_equal:
        rule = replace(rule, min_effect=0.0)
    if is_timed(project, segment, series):
        rule = replace(rule, is_timed=True, max_runs=project.metric.max_runs or MOST_RUNS)
    if segment.baseline and segment.baseline.benchmarks:
        rule = replace(rule, rivals=len(segment.baseline.benchmarks), max_regression=project.metric.max_regression)
    return rule


def set_terms(comparison: Comparison, project: Project, segment: Segment, *, or_equal: bool = False) -> None:
    """Fill in how a comparison is to be made and judged."""
    calibration = segment.calibration
    comparison.rule = rule_of(project, segment, comparison.series, or_equal=or_equal)
    comparison.noise = noise_of(project, segment, comparison.series)
    if calibration is None:
        comparison.is_timing = project.metric.is_time and not project.measures_a_model
        return
    comparison.is_timing = calibration.is_timing
    if comparison.rule.is_timed and project.metric.pairing != PairingChoice.IN_TURN:
        comparison.pairing = calibration.pairing


def set_workload_terms(comparison: Comparison, project: Project, least_gain: float) -> None:
    """Fill in how a probe's workload is to be timed. It is another program, so the metric's terms do not suit it.

    - It is a wall time, whatever the metric is, and has no history of noise.
    - `metric.max_runs` is chosen for the metric's runs. A workload is quick, and must show a smaller gain.
    - No calibration has tried its pairing. The paired loop itself finds out if the sides cannot run together.
    """
    comparison.rule = Rule(Direction.LOWER, min_effect=least_gain, max_runs=MOST_RUNS, by_ratio=True, is_timed=True)
    comparison.is_timing = True
    if project.metric.pairing != PairingChoice.IN_TURN:
        comparison.pairing = Pairing.TOGETHER


def noise_of(project: Project, segment: Segment, series: Series = Series.METRIC) -> Noise:
    """The noise that a segment's readings have shown so far."""
    if not project.noise_carries_over:
        return Noise()
    logged = segment.readings.get(series, [])
    noise = learn_noise([Readings(row.tree, tuple(row.base), tuple(row.candidate), row.same) for row in logged])
    can_vary = not project.metric.is_one_number or project.cases or series in segment.varied
    if can_vary:
        return replace(noise, constant=False)
    return noise


def spread_of(samples: list[Sample], direction: Direction) -> float:
    """The standard deviation of one pair's gain. For a suite, it is that of its median benchmark."""
    of_suite = suite_pairs_of(samples)
    if not of_suite:
        return leads_of(pairs_of(samples), direction).spread
    by_benchmark = [[pair[name] for pair in of_suite if name in pair] for name in of_suite[0]]
    return median(leads_of(pairs, direction).spread for pairs in by_benchmark)


def measurement(
    project: Project, comparison: Comparison, decision: Decision, unit: str, units: Mapping[str, str]
) -> rows.Measurement:
    """Turn a decided comparison into a row's measurement. `units` are those of a suite's benchmarks."""
    interval = decision.interval
    is_amount = min(decision.before, decision.after) > 0
    if interval and is_amount and project.direction == Direction.LOWER:
        lowest, highest = interval
        interval = (lowest, min(highest, 1.0))  # A time or a size cannot fall by more than all of it.
    spread = None
    if comparison.rule.is_timed and len(comparison.pairs()) > 1:
        spread = spread_of(comparison.samples, project.direction)
    return rows.Measurement(
        name=project.label,
        before=decision.before,
        after=decision.after,
        runs=decision.runs,
        gain=decision.gain,
        interval=interval,
        unit=unit,
        pairing=comparison.pairing,
        spread=spread,
        benchmarks=[_benchmark(part, comparison, units.get(part.name, unit)) for part in decision.parts],
    )


def _benchmark(part: Part, comparison: Comparison, unit: str) -> rows.Benchmark:
    def memory(side: Side) -> float | None:
        runs = [sample for sample in comparison.samples_alone() if sample.side == side]
        readings = [sample.memory[part.name] for sample in runs if part.name in sample.memory]
        return median(readings) if readings else None

    return rows.Benchmark(
        name=part.name,
        before=part.decision.before,
        after=part.decision.after,
        unit=unit,
        gain=part.decision.gain,
        interval=part.decision.interval,
        memory_before=memory(Side.BASE),
        memory_after=memory(Side.CANDIDATE),
    )
