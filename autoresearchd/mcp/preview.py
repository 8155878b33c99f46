"""A look at how the edits so far would fare. It asks no model, runs no holdout, and leaves no row."""

import itertools
from dataclasses import dataclass

from autoresearchd.experiment.authors.draft import Draft
from autoresearchd.experiment.authors.selection import Selection
from autoresearchd.experiment.model import Won
from autoresearchd.experiment.outcome.record import Record
from autoresearchd.experiment.run import judge
from autoresearchd.log import records, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Reason
from autoresearchd.modes.choice import Modes
from autoresearchd.workspace.workspace import Workspace


@dataclass(frozen=True)
class Preview:
    passes: bool
    reason: Reason  # Why not.
    detail: str
    evidence: str
    metric: rows.Measurement | None
    files: list[str]
    notes: list[str]
    not_run: list[str]  # What the verdict adds.


class Previewer:
    def __init__(self, draft: Draft, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self.project = workspace.project
        self._draft = draft
        self._branch = workspace.branch
        self._progress = progress
        self._mode = Modes(workspace, _Unwritten(log.whole, log.name), progress).of_project()

    def run(self) -> Preview:
        mode = self._mode
        not_previewed = mode.checks_not_previewed()
        left_out = list(itertools.chain.from_iterable(not_previewed.values()))
        checks = [check for check in mode.all_checks if check not in left_out]

        record = Record(mode, self._branch, self._progress)
        blank = self._draft.blank()
        try:
            proposal = Selection(blank, self._draft.worktree, mode, record.note).commit()
            verdict = judge(proposal, checks, mode.bench(proposal, record.note))
        finally:
            records.remove(self.project.name, blank.plan.number, "patch")  # That is for what is submitted.

        row = record.row(proposal, verdict)
        passes = isinstance(verdict, Won)
        return Preview(
            passes=passes,
            reason=Reason.NONE if passes else row.reason,
            detail=row.detail,
            evidence=wording.grounds(row),
            metric=row.metric,
            files=row.files,
            notes=row.notes,
            not_run=list(not_previewed),
        )


class _Unwritten(ProjectLog):
    """Logged readings would steer the verdict, and the client chooses how many previews there are."""

    def append(self, *new: rows.Known) -> None:
        pass
