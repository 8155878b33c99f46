"""The checks of how the project's commands fared on the candidate."""

from autoresearchd.base.text import head, listing
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.edits.leftovers import is_leftover
from autoresearchd.experiment.model import PASSED, Errored, Evidence, Lost, Proposal, Result
from autoresearchd.log.words import Reason, Side
from autoresearchd.measure import count_tests


def pass_on_candidate(proposal: Proposal, bench: Bench) -> Result:
    """Set the candidate up in a fresh worktree, and run the benchmarks that are not themselves measured."""
    bench.sides.prepare(Side.CANDIDATE)  # If they fail, this raises RunFailed, and `failed_runs` gives the verdict.
    return Evidence(has_passed_benchmarks=bool(bench.project.benchmarks))


def run_the_same_tests(proposal: Proposal, bench: Bench) -> Result:
    """Refuse a candidate that runs fewer tests.

    Code under test can skip its tests, or end their runner with success. Either is quicker than passing.
    """
    if not bench.project.count_tests:
        return PASSED
    for command in bench.project.commands:
        if loss := count_tests.lasting_loss(bench.sides, command, is_slow=proposal.plan.baseline.slow):
            detail = f"`{head(command, 120)}` {loss}. The user can allow that, with `count_tests: false`"
            return Lost(Reason.CHECKS_FAILED, detail, is_reworkable=True)
    return PASSED


def did_not_pass_by_luck(proposal: Proposal, bench: Bench) -> Result:
    """Give no verdict on a candidate that failed and then passed, unless the base is as flaky."""
    if failure := bench.flakiness.lucky_pass():
        return Errored(Reason.FLAKY, f"it failed and then passed, more often than the base does: {failure}")
    return PASSED


def left_evaluation_alone(proposal: Proposal, bench: Bench) -> Result:
    """Refuse a candidate whose code, by running, has rewritten the evaluation or the base."""
    for side, worktree in bench.opened.items():
        changes = worktree.changes()
        touched = [path for path, is_new in changes.items() if _is_tampering(proposal, side, path, is_new=is_new)]
        if touched:
            detail = f"running the candidate changed {listing(touched)} in the {side}'s checkout"
            return Lost(Reason.FROZEN_PATH, detail)
    return PASSED


def _is_tampering(proposal: Proposal, side: Side, path: str, *, is_new: bool) -> bool:
    rules = proposal.plan.rules
    if is_leftover(proposal, path, is_new=is_new) or rules.is_litter(path):
        return False
    if is_new:
        return rules.is_frozen(path, new=True) and not rules.is_new_test(path)
    return side == Side.BASE or rules.is_frozen(path)
