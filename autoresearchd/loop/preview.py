"""A look at how the edits so far would fare. It asks no model, runs no holdout, and leaves no row."""

import copy
from dataclasses import dataclass, replace

from msgspec import structs

from autoresearchd.base import paths
from autoresearchd.log import rows, wording
from autoresearchd.log.log import Log
from autoresearchd.loop import editing, ladder
from autoresearchd.loop.attempt import Attempt, Dropped, Evidence
from autoresearchd.loop.modes import judge
from autoresearchd.loop.trial import trial_of
from autoresearchd.workspace.worktrees import Worktree


@dataclass(frozen=True)
class Preview:
    passes: bool
    reason: str  # Why not, in the log's words.
    detail: str
    evidence: str
    metric: rows.Measurement | None
    files: list[str]
    notes: list[str]
    not_run: list[str]  # What the verdict adds.


def of(attempt: Attempt, place: Worktree) -> Preview:
    draft, failure = _draft(attempt), None
    try:
        editing.take_edits(draft, place)
        ladder.climb(draft)
    except Dropped as dropped:
        failure = dropped
    finally:  # The saved patch is for what is submitted.
        paths.experiment_file(attempt.job.name, attempt.number, "patch").unlink(missing_ok=True)
    row = draft.row("", failure.reason, failure.detail) if failure else draft.row("", "")
    evidence = wording.grounds(row)
    return Preview(not failure, row.reason, row.detail, evidence, row.metric, row.files, row.notes, _not_run(attempt))


class _Unwritten(Log):
    """Logged readings would steer the verdict, and the caller chooses how many previews there are."""

    def append(self, *new: rows.Known) -> None:
        pass


class _ChecksOnly(judge.Judge):
    def compare(self, attempt: Attempt) -> None:
        with trial_of(attempt) as trial:
            judge.check(trial)


def _draft(attempt: Attempt) -> Attempt:
    """A shallow copy, which keeps the path rules: those also freeze the holdout's files."""
    draft, project = copy.copy(attempt), structs.replace(attempt.job.project, holdout=None, critic=False)
    draft.job = replace(attempt.job, project=project, log=_Unwritten())
    draft.mode = _ChecksOnly() if isinstance(attempt.mode, judge.Judge) else attempt.mode
    draft.wallet, draft.notes, draft.evidence = None, [], Evidence()
    return draft


def _not_run(attempt: Attempt) -> list[str]:
    project, mode = attempt.job.project, attempt.mode
    rungs = {mode.name: isinstance(mode, judge.Judge), "holdout": project.holdout, "critic": project.critic}
    return [name for name, is_due in rungs.items() if is_due]
