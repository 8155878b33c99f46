"""Two commits measured against each other, outside any experiment."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from autoresearchd.base import locks
from autoresearchd.git import compose
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.loop.compare import measurement
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed, Runner, Side, awake, dice, new_seed, noise_of, rule_for
from autoresearchd.stats.comparison import Decision, Pair
from autoresearchd.stats.sequential import CONSTANT_PAIRS, decide, pair_order
from autoresearchd.workspace.path_rules import PathRules
from autoresearchd.workspace.survey import survey
from autoresearchd.workspace.worktrees import Worktree

_PAIRS, _SLOW_PAIRS = 6, 2


class Duel:
    """Its methods raise RunFailed."""

    def __init__(self, job: Job, segment: Segment, subject: str, stack: ExitStack) -> None:
        self._job, self._subject, self._stack = job, subject, stack
        self._noise, self._is_slow = noise_of(job.project, segment), segment.is_slow
        self._runner, self._rule = Runner(job.workspace), rule_for(job.project)
        self._places: dict[Side, Worktree] = {}
        self._pairs: list[Pair] = []
        self._order = pair_order(dice)

    def enter(self, side: Side, commit: str, *, must_pass: bool = True) -> None:
        """Check a commit out, run the checks, which may also build it, and warm it up."""
        job, runner = self._job, self._runner
        job.progress.phase("measuring", f"{self._subject}: checks")
        opening = partial(job.workspace.worktree, f"run-0000-{'ab'[side == 'base']}", commit)
        self._places[side] = place = runner.repeating(side, lambda: self._stack.enter_context(opening()))
        for command in job.project.checks:
            with suppress(*() if must_pass else (RunFailed,)):
                runner.check(side, place, [command])
        if job.project.measured and not self._is_slow:
            runner.sample(side, place, "metric", new_seed())

    def require_passing(self, commit: str) -> None:
        job, runner = self._job, self._runner
        job.progress.phase("measuring", f"{self._subject}: checks")
        with ExitStack() as stack:
            place = runner.repeating(
                "candidate", lambda: stack.enter_context(job.workspace.worktree("run-0000-c", commit))
            )
            runner.check("candidate", place, job.project.benchmarks or job.project.measured)

    def estimate(self) -> rows.Measurement:
        """From a fixed number of pairs. To stop when the result looks good would bias it."""
        pairs = CONSTANT_PAIRS if self._noise.constant else _SLOW_PAIRS if self._is_slow else _PAIRS
        if self._is_slow:
            self._job.progress.note(f"{self._subject}: this takes {2 * pairs} runs of a slow metric")
        for _ in range(min(pairs, self._rule.max_pairs)):
            self._add_pair()
        return self._measurement(decide(self._pairs, self._noise, self._rule))

    def decide(self) -> tuple[str, rows.Measurement]:
        """`better`, `worse` or `same`, by the test that a candidate faces, applied in both directions."""
        open_questions = ["better", "worse"]
        while open_questions:
            self._add_pair()
            forward = decide(self._pairs, self._noise, self._rule)
            backward = decide([(new, old) for old, new in self._pairs], self._noise, self._rule)
            answers = {"better": forward.outcome, "worse": backward.outcome}
            if shown := [name for name in open_questions if answers[name] == "better"]:
                return shown[0], self._measurement(forward)
            open_questions = [name for name in open_questions if answers[name] == "more"]
        return "same", self._measurement(forward)

    def _add_pair(self) -> None:
        self._job.progress.phase("measuring", f"{self._subject}: pair {len(self._pairs) + 1}")
        sides: tuple[Side, Side] = ("candidate", "base") if next(self._order) else ("base", "candidate")

        def pair() -> Pair:
            seed = new_seed()
            readings = {side: self._runner.sample(side, self._places[side], "metric", seed).value for side in sides}
            return readings["base"], readings["candidate"]

        self._pairs.append(awake(pair))

    def _measurement(self, decision: Decision) -> rows.Measurement:
        return measurement(self._job.project, decision, self._runner.units["metric", self._job.project.label])


@contextmanager
def duel(job: Job, segment: Segment, subject: str, patience: float | None = None) -> Iterator[Duel]:
    """Raises locks.Taken if another project has been measuring for longer than `patience`."""
    job.progress.phase("measuring", f"{subject}: waiting for its turn")
    with locks.hold(locks.MEASURE, patience=patience), ExitStack() as stack:
        yield Duel(job, segment, subject, stack)


def under_yardstick_of(job: Job, commit: str, newer: str) -> str:
    """A commit with a newer one's tests and benchmarks, so that a change in those does not pass for one in the code."""
    rules = PathRules(job.project, survey(job.repository, job.project, newer).pinned)
    return compose.overlay(job.repository, commit, newer, rules.is_yardstick)
