"""Taking a proposal up a ladder of checks, and back to its author for a repair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autoresearchd.experiment.author import Author
from autoresearchd.experiment.bench import Bench, Check
from autoresearchd.experiment.checks.failed_runs import blame, setup_failed
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Found, Judged, Lost, Proposal, Result, Verdict, Won
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.measure.runner import RunFailed
from autoresearchd.workspace.failure import CommandFailed


def judge(proposal: Proposal, checks: Sequence[Check], bench: Bench) -> Verdict:
    """Run the checks in order. The first that returns anything but evidence gives the verdict."""
    if proposal.fault:
        return proposal.fault
    with bench:
        for check in checks:
            result = _result_of(check, proposal, bench)
            if isinstance(result, Found):
                return result
            if isinstance(result, Lost | Errored):
                return replace(result, evidence=bench.evidence + result.evidence)
            bench.evidence += result
        return Won(bench.evidence)


@dataclass(frozen=True)
class Ladder:
    """Judges the proposals of one author."""

    author: Author
    mode: Mode
    note: Callable[[str], None]  # Adds a remark to the experiment's row.
    agent: PaidAgent | None  # For the checks that ask a model.

    def climb(self, proposal: Proposal, checks: Sequence[Check]) -> Judged:
        return self.with_repairs(Judged(proposal, judge(proposal, checks, self.bench(proposal))), checks)

    def with_repairs(self, judged: Judged, checks: Sequence[Check]) -> Judged:
        """A repaired change begins again at the first of the checks."""
        proposal, verdict = judged
        while isinstance(verdict, Lost) and verdict.is_reworkable:
            reworked = self.author.rework(proposal, verdict)
            if reworked.candidate.tree == proposal.candidate.tree and not reworked.fault:
                return Judged(reworked, verdict)  # Nothing was changed, so the verdict stands.
            proposal = reworked
            verdict = judge(proposal, checks, self.bench(proposal))
        return Judged(proposal, verdict)

    def bench(self, proposal: Proposal) -> Bench:
        return self.mode.bench(proposal, self.note, self.agent)


def _result_of(check: Check, proposal: Proposal, bench: Bench) -> Result:
    """A command or an agent can fail in any check, so that is turned into a verdict here, once for all of them."""
    try:
        return check(proposal, bench)
    except RunFailed as failure:
        return blame(failure, bench)
    except CommandFailed as failure:  # In a worktree that the check made for itself.
        return setup_failed(failure)
    except AgentFailed as failure:
        return failure.verdict
