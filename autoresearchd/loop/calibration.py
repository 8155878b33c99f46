"""The baseline of a metric: its value, its noise, and whether it is slow."""

from msgspec import structs

from autoresearchd.base.errors import Blocked
from autoresearchd.log import rows, wording
from autoresearchd.loop import isolation
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Proof
from autoresearchd.loop.runner import RunFailed, Runner, Series, awake, new_seed, noise_of, rule_for
from autoresearchd.measure.meters.scanner import MetricError
from autoresearchd.stats.comparison import all_alike
from autoresearchd.stats.noise import CONSTANT_READINGS, Noise, detectable_gain
from autoresearchd.workspace.worktrees import Worktree

SLOW_SECONDS = 60


class Calibration:
    def __init__(self, proof: Proof) -> None:
        self.proof, self.job, self.earlier = proof, proof.job, proof.earlier
        self.runner = Runner(proof.job.workspace)

    def run(self) -> None:
        job, runner, row, readings = self.job, self.runner, self.proof.row, self.proof.readings
        with job.workspace.worktree("run-0000-a", row.commit) as place:
            job.progress.phase("measuring", "baseline: checks")
            runner.check("base", place, job.project.checks)
            first = self._first_reading(place, "metric")
            row.slow = self._is_slow(place)
            readings.append(self._noise_readings(place, first, slow=row.slow))
            readings[0].tries, readings[0].failures = runner.tries["base"], runner.failures["base"]
            if job.project.holdout and not (self.earlier and row.slow):
                readings.append(self._holdout_readings(place, slow=row.slow))
            row.leftovers = list(place.changes(whole_folders=True))
        values = readings[0].base + readings[0].candidate or first.base
        if job.project.verify_isolation and not self.earlier:
            is_constant = len(values) > 1 and all_alike(values)
            isolation.verify(job, row.commit, self.proof.files.editable, values[0] if is_constant else None)
        row.value, row.unit = sorted(values)[len(values) // 2], runner.units["metric", job.project.metric.label]

    def _first_reading(self, place: Worktree, series: Series) -> rows.Readings:
        self.job.progress.phase("measuring", f"baseline: first run of the {series}")
        sample = awake(lambda: self.runner.sample("base", place, series, new_seed()))
        tree = self.job.repository.tree(self.proof.row.commit)
        return rows.Readings(
            project=self.job.name,
            segment=self.proof.row.segment,
            series=series,
            tree=tree,
            base=[sample.value],
            candidate=[],
            seed=sample.seed,
        )

    def _is_slow(self, place: Worktree) -> bool:
        metric = self.job.project.metric
        if metric.slow != "auto" or self.earlier:
            return self.earlier.slow if self.earlier else metric.slow is True
        if self.runner.last_seconds >= SLOW_SECONDS and metric.is_wall_time:  # That may have been the compiler.
            self.runner.sample("base", place, "metric", new_seed())
        return self.runner.last_seconds >= SLOW_SECONDS

    def _noise_readings(self, place: Worktree, first: rows.Readings, *, slow: bool) -> rows.Readings:
        """Pairs of the base against itself. The first reading was a warm-up, unless the metric is too slow for one."""
        if slow:
            return first
        series: Series = "metric" if first.series == "metric" else "holdout"
        row = structs.replace(first, base=[], candidate=[], same=True)
        for number in range(0 if self.earlier else CONSTANT_READINGS // 2):
            self.job.progress.phase("measuring", f"baseline: noise of the {series}, pair {number + 1}")
            one, other = awake(lambda: self._pair(place, series))
            row.base.append(one)
            row.candidate.append(other)
        return row

    def _pair(self, place: Worktree, series: Series) -> list[float]:
        seed = new_seed()
        return [self.runner.sample("base", place, series, seed).value for _ in range(2)]

    def _holdout_readings(self, place: Worktree, *, slow: bool) -> rows.Readings:
        try:
            return self._noise_readings(place, self._first_reading(place, "holdout"), slow=slow)
        except RunFailed as failure:  # Its output is never stored.
            what = "gives no valid reading" if isinstance(failure.cause, MetricError) else "fails"
            raise Blocked(
                f"The `holdout` command {what} on the baseline. Run it in a fresh clone to see why."
            ) from None


def summary(job: Job, baseline: rows.Baseline) -> str:
    segment = job.past.segment
    noise = noise_of(job.project, segment)
    text = f"{job.project.metric.label} {wording.number(baseline.value or 0, baseline.unit)}"
    smallest = detectable_gain(noise, rule_for(job.project))
    if noise.constant:
        text += ", constant"
    elif noise.relative is not None and smallest is not None:
        text += f", noise {describe_noise(noise, smallest)}"
    if segment.failures:
        text += f"; flaky: {segment.failures} of {segment.tries} runs failed"
    return text


def describe_noise(noise: Noise, smallest: float) -> str:
    text = f"{wording.size(noise.relative or 0)} a run"
    if noise.paired is not None and noise.paired < (noise.relative or 0):
        text += f" but {wording.size(noise.paired)} within a pair"
    return f"{text}, so gains from about {wording.size(smallest)} will show"
