"""One experiment: an author proposes a change, and the mode's checks judge it.

The checks of `improve` are listed in `modes/improve.py`. The verdict goes to `winners.py`, which logs it and lands a
winner.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autoresearchd.experiment.author import Author
from autoresearchd.experiment.bench import Bench, Check
from autoresearchd.experiment.checks.failed_runs import blame, setup_failed
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Found, Judged, Lost, Plan, Proposal, Result, Verdict, Won
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.measure.runner import RunFailed
from autoresearchd.workspace.failure import CommandFailed


def run(plan: Plan, author: Author, mode: Mode, note: Callable[[str], None], agent: PaidAgent | None = None) -> Judged:
    """`note` adds a remark to the experiment's row, and `agent` is for the checks that ask a model."""
    proposal = author.propose(plan)
    verdict = judge(proposal, mode.checks, mode.bench(proposal, note, agent))

    while isinstance(verdict, Lost) and verdict.is_reworkable:
        reworked = author.rework(proposal, verdict)
        if reworked.candidate.tree == proposal.candidate.tree and not reworked.fault:
            return Judged(reworked, verdict)  # Nothing was changed, so the verdict stands.
        proposal = reworked
        verdict = judge(proposal, mode.checks, mode.bench(proposal, note, agent))

    return Judged(proposal, verdict)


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
