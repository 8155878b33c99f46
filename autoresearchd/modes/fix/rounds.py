"""The check of `fix`: the candidate has fewer errors than its base, on every run."""

from dataclasses import replace

from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.model import Errored, Evidence, Lost, Proposal, Result
from autoresearchd.log.records import Sample
from autoresearchd.log.words import Reason, Series, Side
from autoresearchd.measure import count_errors, diagnostics
from autoresearchd.measure.count_errors import ErrorCount
from autoresearchd.measure.sides import BASE_FIRST, Sides
from autoresearchd.modes.fix import errors

_ROUNDS = 2
_ROUNDS_IF_FLAKY = 6


def has_fewer_errors(proposal: Proposal, bench: Bench) -> Result:
    """Both sides run in each round. Later rounds must agree with the first, or a lucky pass could count as a repair."""
    counts = bench.begin_comparison(Series.ERRORS)
    rounds = _ROUNDS_IF_FLAKY if bench.past.segment.failures else _ROUNDS
    runner = bench.sides.runner
    first_base = None
    evidence = Evidence()
    for number in range(1, rounds + 1):
        base, candidate = _count_both(bench.sides, number)
        counts.samples += [_sample(Side.BASE, base), _sample(Side.CANDIDATE, candidate)]
        first_base = first_base or base

        runner.tries[Side.BASE] += 1
        if not base.has_same_errors(first_base) or len(base.errors) != proposal.plan.baseline.value:
            runner.failures[Side.BASE] += 1
            detail = f"the base's errors vary from run to run; now it has {base.describe()}"
            return Errored(Reason.FLAKY, detail, evidence)

        evidence = Evidence(metric=count_errors.measurement(base, candidate, len(counts.samples)))
        lost = errors.regression(base, candidate) or _lack_of_progress(base, candidate)
        if lost and number == 1:
            return replace(lost, evidence=evidence)
        if lost:
            return Errored(Reason.FLAKY, f"it did not hold on another run: {lost.detail}", evidence)
    return evidence


def _count_both(sides: Sides, number: int) -> list[ErrorCount]:
    worktrees = [sides.worktree(side) for side in BASE_FIRST]
    sides.report(f"counting errors, round {number}")
    return [ErrorCount(sides.workspace, worktree) for worktree in worktrees]


def _sample(side: Side, found: ErrorCount) -> Sample:
    by_stage = diagnostics.counts(found.runs)
    return Sample(side=side, seed=0, value=len(found.errors), guards=dict(by_stage))


def _lack_of_progress(base: ErrorCount, candidate: ErrorCount) -> Lost | None:
    if diagnostics.is_progress(base.runs, candidate.runs):
        return None
    reason = Reason.WORSE if len(candidate.errors) > len(base.errors) else Reason.NOT_BETTER
    return Lost(reason, f"the base has {base.tally()}, and the change leaves {candidate.describe()}")
