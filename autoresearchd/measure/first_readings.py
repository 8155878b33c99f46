"""The first readings of a base: its value, whether its metric varies, and whether it is slow."""

from dataclasses import dataclass
from functools import partial

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import count
from autoresearchd.config.choices import Suite
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Sample
from autoresearchd.log.words import Series, Side
from autoresearchd.measure import smallest_gain, terms
from autoresearchd.measure.comparing import pairs
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.meters.command import CommandMeter
from autoresearchd.measure.runner import RunFailed, new_seed
from autoresearchd.measure.scanner import MetricError
from autoresearchd.measure.sides import BASE_FIRST, BaseAlone
from autoresearchd.stats.comparison import all_alike
from autoresearchd.stats.noise import CONSTANT_READINGS

SLOW_SECONDS = 60


@dataclass(frozen=True)
class FirstReadings:
    values: list[float]
    unit: str
    heading: str | None
    suite: Suite
    benchmarks: dict[str, str]
    is_slow: bool
    readings: list[rows.Readings]  # For the log, from which the noise is learned.

    @property
    def median(self) -> float:
        return sorted(self.values)[len(self.values) // 2]

    @property
    def constant(self) -> float | None:
        """The one value that all runs gave, if there were several and they agree."""
        if len(self.values) > 1 and all_alike(self.values):
            return self.values[0]
        return None


class FirstRuns:
    def __init__(self, base: BaseAlone, baseline: rows.Baseline, earlier: rows.Baseline | None) -> None:
        """With an `earlier` baseline of the same segment, the noise is known already, and one run will do."""
        self._base = base
        self._baseline = baseline
        self._earlier = earlier
        self._project = base.workspace.project
        self._tree = base.workspace.repository.tree(baseline.commit)

    def run(self) -> FirstReadings:
        runner = self._base.runner
        unit = self._earlier.unit if self._earlier else ""
        meter, first = meters.create_by_trying(
            runner, self._project, partial(self._first_run, series=Series.METRIC), unit
        )
        self._project = self._project.with_suite(meter.suite)
        is_slow = self._is_slow(meter)
        of_metric = self._readings(meter, Series.METRIC, first, is_slow=is_slow)
        of_metric.tries = runner.tries[Side.BASE]
        of_metric.failures = runner.failures[Side.BASE]

        readings = [of_metric]
        if self._project.holdout and not (self._earlier and is_slow):
            readings.append(self._holdout_readings(is_slow=is_slow))
        values = of_metric.base + of_metric.candidate
        return FirstReadings(
            values or [first.value], meter.unit, meter.heading, meter.suite, meter.benchmarks, is_slow, readings
        )

    def _first_run(self, meter: CommandMeter, series: Series) -> Sample:
        self._base.prepare(Side.BASE)
        self._base.report(f"first run of the {series}")
        return pairs.awake(lambda: self._base.sample(Side.BASE, meter, new_seed()))

    def _is_slow(self, meter: CommandMeter) -> bool:
        metric = self._project.metric
        if self._earlier:
            return self._earlier.slow
        if isinstance(metric.slow, bool):
            return metric.slow
        if meter.last_seconds >= SLOW_SECONDS and metric.is_time:  # That may have been the compiler.
            self._base.sample(Side.BASE, meter, new_seed())
        return meter.last_seconds >= SLOW_SECONDS

    def _readings(self, meter: CommandMeter, series: Series, first: Sample, *, is_slow: bool) -> rows.Readings:
        """Pairs of the base against itself. The first run was a warm-up, unless the metric is too slow for one."""
        is_one_run = is_slow or meter.metric.is_suite  # A suite's test uses no learned noise.
        row = rows.Readings(
            project=self._baseline.project,
            segment=self._baseline.segment,
            series=series,
            tree=self._tree,
            base=[],
            candidate=[],
            same=not is_one_run,
            seed=first.seed,
        )
        if is_one_run:
            row.base.append(first.value)
        elif not self._earlier:
            for number in range(1, CONSTANT_READINGS // 2 + 1):
                self._base.report(f"noise of the {series}, pair {number}")
                one, other = pairs.in_turn(self._base, meter, BASE_FIRST)
                row.base.append(one.value)
                row.candidate.append(other.value)
        return row

    def _holdout_readings(self, *, is_slow: bool) -> rows.Readings:
        meter = meters.create(self._base.runner, self._project, Series.HOLDOUT)
        try:
            first = self._first_run(meter, Series.HOLDOUT)
            return self._readings(meter, Series.HOLDOUT, first, is_slow=is_slow)
        except RunFailed as failure:
            # What the holdout printed is left out, as it is never stored.
            what = "gives no valid reading" if isinstance(failure.cause, MetricError) else "fails"
            advice = "Run it in a fresh clone to see why."
            raise Blocked(f"The `holdout` command {what} on the baseline. {advice}") from None


def describe(project: Project, segment: Segment, baseline: rows.Baseline) -> str:
    """A baseline's reading, its noise and its flakiness, in a line."""
    text = f"{project.metric.label} {wording.number(baseline.value or 0, baseline.unit)}"
    if baseline.benchmarks:
        text = describe_suite(baseline.suite, baseline.benchmarks)
    if terms.noise_of(project, segment).constant:
        text += ", constant"
    elif noise := smallest_gain.describe(project, segment):
        text += f", noise {noise}"
    if segment.failures:
        text += f"; flaky: {segment.failures} of {segment.tries} runs failed"
    return text


def describe_suite(suite: Suite, benchmarks: dict[str, str]) -> str:
    return f"a suite ({suite}) of {count(len(benchmarks), 'benchmark')}"
