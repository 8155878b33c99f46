"""One experiment: an author proposes a change, and the mode's checks judge it.

The checks of `improve` are listed in `modes/improve.py`. The verdict goes to `outcome/winners.py`, which logs it
and lands a winner.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.bench import Bench, Check
from autoresearchd.experiment.checks.failed_runs import blame, setup_failed
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import PASSED, Errored, Evidence, Found, Judged, Lost, Plan, Proposal, Verdict, Won
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.experiment.rounds import Rounds
from autoresearchd.measure.runner import RunFailed
from autoresearchd.workspace.failure import CommandFailed


def run(plan: Plan, author: Author, mode: Mode, note: Callable[[str], None], agent: PaidAgent | None = None) -> Judged:
    """Take a plan to its verdict. `note` adds a remark to the row, and `agent` is for the checks that ask a model."""
    checker = _Checker(author, mode, note, agent)

    if author.most_rounds(plan) == 1:
        with closing(author):
            proposal = author.propose(plan)
        judged = checker.check(proposal, mode.all_checks)
        return checker.rework(judged, mode.all_checks)

    # This author hears how each version measures, and may try again.
    rounds = Rounds(author, mode, checker, note)
    with closing(author):
        tried = rounds.try_versions(plan)
    return rounds.confirm_best(tried)


def judge(proposal: Proposal, checks: Sequence[Check], bench: Bench) -> Verdict:
    """Run the checks in order. The first that returns anything but evidence gives the verdict."""
    if proposal.fault:
        return proposal.fault

    with bench:
        for check in checks:
            try:
                result = check(proposal, bench)
            except RunFailed as failure:
                result = blame(failure, bench)
            except CommandFailed as failure:  # In a worktree that the check made for itself.
                result = setup_failed(failure)
            except AgentFailed as failure:
                result = failure.verdict

            match result:
                case Evidence():
                    bench.evidence += result
                case Lost() | Errored():
                    return replace(result, evidence=bench.evidence + result.evidence)
                case Found():
                    return result
        return Won(bench.evidence)


@dataclass(frozen=True)
class _Checker:
    """Judges the proposals of one author, and sends back those that it can mend."""

    author: Author
    mode: Mode
    note: Callable[[str], None]
    agent: PaidAgent | None

    def check(self, proposal: Proposal, checks: Sequence[Check], so_far: Evidence = PASSED) -> Judged:
        """Judge a proposal on a fresh bench. `so_far` is from the checks that it has passed already."""
        bench = self.mode.bench(proposal, self.note, self.agent)
        bench.carry_over(so_far)
        return Judged(proposal, judge(proposal, checks, bench))

    def rework(self, judged: Judged, checks: Sequence[Check]) -> Judged:
        """Send a change back to its author for as long as that may help. Each new try begins at the first check."""
        proposal, verdict = judged
        while isinstance(verdict, Lost) and verdict.is_reworkable:
            reworked = self.author.rework(proposal, verdict)
            if reworked.candidate.tree == proposal.candidate.tree and not reworked.fault:
                return Judged(reworked, verdict)  # Nothing was changed, so the verdict stands.
            proposal, verdict = self.check(reworked, checks)
        return Judged(proposal, verdict)
