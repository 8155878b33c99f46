"""Measuring a done project again when its branch moves. No agent runs, so it costs nothing."""

from contextlib import ExitStack, suppress
from functools import partial

from autoresearchd.gate import clock
from autoresearchd.ledger import rows, standing, watch, wording
from autoresearchd.loop import baseline, hooks
from autoresearchd.loop.compare import measurement
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed, Runner, Side, awake, dice, new_seed, noise_of, rule_for
from autoresearchd.loop.survey import survey
from autoresearchd.state import locks
from autoresearchd.state.text import count, head, printable
from autoresearchd.verdict.comparison import Decision, Pair
from autoresearchd.verdict.paths import PathRules
from autoresearchd.verdict.sequential import decide, pair_order
from autoresearchd.workspace import compose
from autoresearchd.workspace.checkout import Checkout

ADVANCE = 5  # Experiments.


def look(job: Job) -> None:
    past = job.past
    is_measured, is_mended = job.project.mode == "improve", job.project.mode == "fix" and not past.segment.latest
    if not (job.project.watch and past.segment.baseline and (is_measured or is_mended or past.watch.is_failing)):
        return
    tip = job.workspace.tip()
    if tip != past.watch.seen and not clock.reasons(job.config):
        seen = _observe(job, past.watch.reference, tip)
        job.progress.note(
            f"watching {tip[:7]}, {seen.outcome}: {wording.evidence(seen.metric) if seen.metric else seen.detail}"
        )
        _log(job, [seen], job.past.watch.alarm(seen))
        _follow_evaluation(job, seen)
    if is_measured and job.past.watch.suggestion is None and (stale := watch.staleness(job.past.last_gain)):
        _log(job, [], ("stale", stale))


def _follow_evaluation(job: Job, seen: rows.Observation) -> None:
    """If the code is no worse, but a new benchmark puts it short of its target, a new segment takes up the work."""
    past, project = job.past, job.project
    if project.metric.target is None or seen.outcome == "failing" or seen.loss or past.segment.baseline is None:
        return
    is_in_doubt = seen.metric is None or not standing.has_reached_target(project, past)
    if is_in_doubt and survey(job.repository, project, seen.commit).frozen_digest != past.segment.baseline.frozen:
        baseline.ensure(job, seen.commit)


def _log(job: Job, logged: list[rows.Known], alarm: tuple[str, str] | None) -> None:
    if alarm is None:
        return job.ledger.append(*logged)
    (kind, detail), project = alarm, job.project
    granted = ADVANCE if project.auto_advance and kind != "stale" and not project.is_sweep else 0
    job.ledger.append(*logged, rows.Suggestion(project=job.name, kind=kind, detail=detail, experiments=granted))
    job.progress.note(detail.split("\n")[0] + f"; starting {count(granted, 'experiment')}" * bool(granted))
    return hooks.notify(job, "suggestion", detail, kind=kind, experiments=granted)


def _observe(job: Job, base: str, tip: str) -> rows.Observation:
    row = rows.Observation(project=job.name, commit=tip, base=base, outcome="unknown", loss=job.past.watch.loss)
    job.progress.phase("measuring", f"watching {tip[:7]}: waiting for its turn")
    with locks.hold(locks.MEASURE), ExitStack() as stack:
        try:
            _Comparison(job, row, stack).run()
        except RunFailed as failure:
            row.outcome = "failing" if failure.side == "candidate" else "unknown"
            told = f"{base[:7]} cannot be measured in the same way: " * (failure.side == "base")
            row.detail = head(printable(f"{told}{failure}"), 3000)
    return row


class _Comparison:
    """The tip against an older commit, by the test that a candidate faces, applied in both directions."""

    def __init__(self, job: Job, row: rows.Observation, stack: ExitStack) -> None:
        self._job, self._row, self._stack = job, row, stack
        self._runner = Runner(job.workspace)
        self._noise, self._rule = noise_of(job.project, job.past.segment), rule_for(job.project)
        self._places: dict[Side, Checkout] = {}

    def run(self) -> None:
        job, row, runner = self._job, self._row, self._runner
        job.progress.phase("measuring", f"watching {row.commit[:7]}: checks")
        runner.check("candidate", self._place("candidate", row.commit), job.project.checks)
        if not job.project.measured:
            row.outcome, row.detail = "passing", "every command passes"
            return
        self._read("candidate", new_seed())
        if not job.repository.has(row.base):
            row.detail = f"{row.base[:7]} is no longer in the repository"
            return
        older = self._place("base", self._with_new_evaluation())
        for command in job.project.checks:  # They may build it. A new test may well fail on old code.
            with suppress(RunFailed):
                runner.check("base", older, [command])
        self._read("base", new_seed())
        self._conclude(*self._decide())

    def _with_new_evaluation(self) -> str:
        """The older commit with today's tests and benchmarks, so that a new test does not pass for a slowdown."""
        job, row = self._job, self._row
        rules = PathRules(job.project, survey(job.repository, job.project, row.commit).pinned)
        return compose.overlay(job.repository, row.base, row.commit, rules.is_yardstick)

    def _place(self, side: Side, commit: str) -> Checkout:
        opening = partial(self._job.workspace.checkout, f"run-0000-{'ab'[side == 'base']}", commit)
        self._places[side] = self._runner.repeating(side, lambda: self._stack.enter_context(opening()))
        return self._places[side]

    def _read(self, side: Side, seed: int) -> float:
        return self._runner.sample(side, self._places[side], "metric", seed).value

    def _pair(self, tip_first: bool) -> Pair:
        sides: tuple[Side, Side] = ("candidate", "base") if tip_first else ("base", "candidate")
        seed = new_seed()
        readings = {side: self._read(side, seed) for side in sides}
        return readings["base"], readings["candidate"]

    def _decide(self) -> tuple[str, Decision]:
        pairs: list[Pair] = []
        order, open_questions = pair_order(dice), ["better", "worse"]
        while open_questions:
            self._job.progress.phase("measuring", f"watching {self._row.commit[:7]}: pair {len(pairs) + 1}")
            pairs.append(awake(partial(self._pair, next(order))))
            forward = decide(pairs, self._noise, self._rule)
            answers = {"better": forward, "worse": decide([(new, old) for old, new in pairs], self._noise, self._rule)}
            if shown := [name for name in open_questions if answers[name].outcome == "better"]:
                return shown[0], forward
            open_questions = [name for name in open_questions if answers[name].outcome == "more"]
        return "same", forward

    def _conclude(self, outcome: str, decision: Decision) -> None:
        row, metric = self._row, self._job.project.metric
        unit = self._runner.units["metric", metric.label]
        row.outcome, row.metric = outcome, measurement(self._job.project, decision, unit)
        if outcome != "same":
            gain = decision.gain if decision.gain is not None else 1.0 if outcome == "better" else -1.0
            is_lower = self._job.project.direction == "lower"
            row.loss = max((1 + row.loss) * (1 - gain) - 1 if is_lower else 1 - (1 - row.loss) * (1 + gain), 0.0)
