"""What all modes share whose commands may fail: a baseline of errors, and the checks against making things worse."""

from autoresearchd.base import labels
from autoresearchd.base.text import head, listing
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.mode import Proof
from autoresearchd.experiment.model import PASSED, Lost, Proposal, Result
from autoresearchd.log.progress import Progress
from autoresearchd.log.words import Reason
from autoresearchd.measure import diagnostics
from autoresearchd.measure.count_errors import ErrorCount
from autoresearchd.modes.fix import suppression
from autoresearchd.workspace.workspace import Workspace


def count_on_base(workspace: Workspace, progress: Progress, commit: str) -> tuple[ErrorCount, Proof]:
    with workspace.worktree(labels.ONE_COMMIT, commit) as worktree:
        progress.measuring("baseline: counting errors")
        found = ErrorCount(workspace, worktree)
        if not found.errors:  # Nothing is taken to pass until it has passed twice.
            found = ErrorCount(workspace, worktree)
        leftovers = list(worktree.changes(whole_folders=True))
    detail = ""
    if found.runs:
        detail = found.describe()
    return found, Proof(detail=detail, errors_digest=found.digest(), leftovers=leftovers)


def hides_none(proposal: Proposal, bench: Bench) -> Result:
    if found := suppression.added(proposal.candidate.patch):
        return Lost(Reason.SUPPRESSION, f"{listing(found)}, which hides an error instead of repairing it")
    return PASSED


def regression(base: ErrorCount, candidate: ErrorCount) -> Lost | None:
    """The verdict, if something that worked on the base does not on the candidate."""
    if hung := [command for command in candidate.timed_out if command not in base.timed_out]:
        return Lost(Reason.TIMEOUT, f"`{head(hung[0], 120)}` ran past the time limit")
    if problem := diagnostics.regression(base.runs, candidate.runs):
        return Lost(Reason.CHECKS_FAILED, f"{problem}\n{candidate.describe()}", is_reworkable=True)
    return None
