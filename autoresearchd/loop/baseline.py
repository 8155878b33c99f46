"""Proving, before any agent runs, that a commit passes the checks and can be measured."""

from msgspec import structs

from autoresearchd.ledger import rows, standing, wording
from autoresearchd.loop import isolation
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed, Runner, Series, awake, new_seed, noise_of, rule_for
from autoresearchd.loop.survey import survey
from autoresearchd.state import locks, paths
from autoresearchd.state.errors import Blocked
from autoresearchd.state.text import printable
from autoresearchd.verdict.comparison import all_alike
from autoresearchd.verdict.metric import MetricError
from autoresearchd.verdict.noise import CONSTANT_READINGS, detectable_gain
from autoresearchd.workspace.checkout import Checkout
from autoresearchd.workspace.workspace import CommandFailed

SLOW_SECONDS = 60
_MOST_LEFTOVERS = 200


def require_same_repository(job: Job) -> None:
    """History belongs to the project's name, and says nothing about another repository."""
    old, repository = job.past.segment.baseline, job.repository
    if old and not repository.has(old.commit) and not set(old.roots) & set(repository.roots(job.workspace.tip())):
        raise Blocked(
            f"The log's history of {job.name} is of an unrelated repository, which was at {paths.shorten(old.path)}. "
            "Give this project another `name:` in the config, or correct its `path:`."
        )


def ensure(job: Job, commit: str) -> rows.Baseline:
    """The baseline that covers `commit`. One is proved if need be, in a new segment if the evaluation has changed."""
    segment, commands = job.past.segment, standing.evaluation_digest(job.project)
    old = segment.baseline
    if old and (old.commands, old.path) == (commands, job.project.path) and commit in segment.proved:
        return old
    job.progress.phase("measuring", "baseline: waiting for its turn")
    with locks.hold(locks.MEASURE):
        try:
            proved = _Proof(job, commit, commands).run()
        except (RunFailed, CommandFailed) as failure:
            raise Blocked(explain(job, commit, failure)) from None
    job.progress.note(_summary(job, proved))
    return proved


def follow_evaluation(job: Job, commit: str) -> None:
    """Begin a new segment if the frozen files have changed, even though no experiment is due."""
    segment = job.past.segment
    if segment.baseline is None or commit in segment.proved:
        return
    if survey(job.repository, job.project, commit).frozen_digest != segment.baseline.frozen:
        ensure(job, commit)


class _Proof:
    def __init__(self, job: Job, commit: str, commands: str) -> None:
        self.job, self.commit, self.commands = job, commit, commands
        self.files = survey(job.repository, job.project, commit)
        if not self.files.editable:
            job.progress.note("the scope matches no tracked file, so the agent can only add new ones; check `scope`")
        self.runner = Runner(job.workspace)
        old = job.past.segment.baseline
        self.earlier = old if old and (old.commands, old.frozen) == (commands, self.files.frozen_digest) else None
        self.segment = (old.segment if old else 0) + (self.earlier is None)

    def run(self) -> rows.Baseline:
        job, runner = self.job, self.runner
        with job.workspace.checkout("run-0000-a", self.commit) as place:
            job.progress.phase("measuring", "baseline: checks")
            runner.check("base", place, job.project.checks)
            first = self._first_reading(place, "metric")
            slow = self._is_slow(place)
            readings = [self._noise_readings(place, first, slow=slow)]
            readings[0].tries, readings[0].failures = runner.tries["base"], runner.failures["base"]
            if job.project.holdout and not (self.earlier and slow):
                readings.append(self._holdout_readings(place, slow=slow))
            leftovers = list(place.changes(whole_folders=True))
        values = readings[0].base + readings[0].candidate or first.base
        if job.project.verify_isolation and not self.earlier:
            is_constant = len(values) > 1 and all_alike(values)
            isolation.verify(job, self.commit, self.files.editable, values[0] if is_constant else None)
        baseline = self._row(sorted(values)[len(values) // 2], leftovers, slow=slow)
        job.ledger.append(baseline, *readings)
        return baseline

    def _first_reading(self, place: Checkout, series: Series) -> rows.Readings:
        self.job.progress.phase("measuring", f"baseline: first run of the {series}")
        sample = awake(lambda: self.runner.sample("base", place, series, new_seed()))
        tree = self.job.repository.tree(self.commit)
        return rows.Readings(
            project=self.job.name,
            segment=self.segment,
            series=series,
            tree=tree,
            base=[sample.value],
            candidate=[],
            seed=sample.seed,
        )

    def _is_slow(self, place: Checkout) -> bool:
        metric = self.job.project.metric
        if metric.slow != "auto" or self.earlier:
            return self.earlier.slow if self.earlier else metric.slow is True
        if self.runner.last_seconds >= SLOW_SECONDS and metric.is_wall_time:  # That may have been the compiler.
            self.runner.sample("base", place, "metric", new_seed())
        return self.runner.last_seconds >= SLOW_SECONDS

    def _noise_readings(self, place: Checkout, first: rows.Readings, *, slow: bool) -> rows.Readings:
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

    def _pair(self, place: Checkout, series: Series) -> list[float]:
        seed = new_seed()
        return [self.runner.sample("base", place, series, seed).value for _ in range(2)]

    def _holdout_readings(self, place: Checkout, *, slow: bool) -> rows.Readings:
        try:
            return self._noise_readings(place, self._first_reading(place, "holdout"), slow=slow)
        except RunFailed as failure:  # Its output is never stored.
            what = "gives no valid reading" if isinstance(failure.cause, MetricError) else "fails"
            raise Blocked(
                f"The `holdout` command {what} on the baseline. Run it in a fresh clone to see why."
            ) from None

    def _row(self, value: float, leftovers: list[str], *, slow: bool) -> rows.Baseline:
        project = self.job.project
        return rows.Baseline(
            project=project.name,
            path=project.path,
            commit=self.commit,
            roots=self.job.repository.roots(self.commit),
            segment=self.segment,
            commands=self.commands,
            frozen=self.files.frozen_digest,
            value=value,
            unit=self.runner.units["metric", project.metric.label],
            slow=slow,
            pinned=[printable(path) for path in self.files.pinned],
            leftovers=[printable(path) for path in leftovers[:_MOST_LEFTOVERS]],
        )


def explain(job: Job, commit: str, failure: RunFailed | CommandFailed) -> str:
    cause = failure.cause if isinstance(failure, RunFailed) else failure
    if isinstance(cause, MetricError):
        hint = "Correct `metric` in the config, or what the command prints."
    elif cause.result.timed_out:
        hint = "Raise `time_limit_minutes`, or make the command quicker."
    elif job.workspace.sandboxed and "read-only file system" in cause.result.output.lower():
        hint = "The sandbox lets commands write only to the worktree. Add the folder that it needs to `writable`."
    else:
        hint = (
            "A fresh worktree has only committed files: commit a fix, or bring in more with `setup`, `copy` or `link`."
        )
    summary, _, output = str(cause).partition("\n")
    return f"The baseline fails on {job.workspace.branch} ({commit[:7]}): {summary}. {hint}\n{output}".rstrip()


def _summary(job: Job, baseline: rows.Baseline) -> str:
    segment = job.past.segment
    noise = noise_of(job.project, segment)
    text = f"baseline: {job.project.metric.label} {wording.number(baseline.value, baseline.unit)}"
    smallest = detectable_gain(noise, rule_for(job.project))
    if noise.constant:
        text += ", constant"
    elif noise.relative is not None and smallest is not None:
        text += f", noise {noise.relative:.1%} a run, so gains from about {smallest:.1%} will show"
    if segment.failures:
        text += f"; flaky: {segment.failures} of {segment.tries} runs failed"
    return text
