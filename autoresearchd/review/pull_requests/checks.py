"""Checking that a branch for a pull request stands on its own, and measuring it."""

from contextlib import closing
from dataclasses import dataclass

from autoresearchd.base import labels
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.progress import Progress
from autoresearchd.log.words import Side
from autoresearchd.measure import commits, count_errors, machine
from autoresearchd.measure.count_errors import ErrorCount
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.sides import BASE_FIRST, Sides
from autoresearchd.modes.fix import errors
from autoresearchd.review.pull_requests.branch import Branch
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace


class BranchFails(Exception):
    """The message is what the commands said."""

    def __init__(self, output: str, *, is_the_bases_fault: bool = False) -> None:
        super().__init__(output)
        self.is_the_bases_fault = is_the_bases_fault


@dataclass(frozen=True, kw_only=True)
class BranchCheck:
    workspace: Workspace
    progress: Progress
    segment: Segment
    commands_may_fail: bool  # Then it is enough that nothing gets worse.
    measures: bool

    def run(self, branch: Branch) -> rows.Measurement | None:
        """Check a branch, and measure it against its base if that is wanted. Raises BranchFails."""
        try:
            with machine.exclusive(self.progress, branch.name):
                return self._run(branch)
        except RunFailed as failure:
            raise BranchFails(str(failure), is_the_bases_fault=failure.side == Side.BASE) from None
        except CommandFailed as failure:
            raise BranchFails(str(failure)) from None

    def _run(self, branch: Branch) -> rows.Measurement | None:
        if self.commands_may_fail:
            return self._compare_errors(branch)
        if self.measures and self.workspace.project.measured:
            return self._compare_metric(branch)
        self.progress.measuring(f"{branch.name}: checks")
        commits.require_passing(self.workspace, branch.commit)
        return None

    def _compare_metric(self, branch: Branch) -> rows.Measurement:
        both = {Side.BASE: branch.base, Side.CANDIDATE: branch.commit}
        with closing(Sides(self.workspace, self.progress, both, subject=branch.name)) as sides:
            comparison = commits.CommitComparison(sides, self.segment)
            comparison.prepare(*BASE_FIRST)
            return comparison.estimate()

    def _compare_errors(self, branch: Branch) -> rows.Measurement | None:
        self.progress.measuring(f"{branch.name}: counting errors")
        before = self._count_errors(branch.base)
        after = self._count_errors(branch.commit)
        if lost := errors.regression(before, after):
            raise BranchFails(lost.detail)
        if not before.runs:
            return None
        return count_errors.measurement(before, after, runs=2)

    def _count_errors(self, commit: str) -> ErrorCount:
        with self.workspace.worktree(labels.ONE_COMMIT, commit) as worktree:
            return ErrorCount(self.workspace, worktree)
