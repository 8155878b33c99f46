"""Serving the user's requests to accept, reject or revert, and landing the held winners that may land."""

from itertools import takewhile

from autoresearchd.config.choices import Merge
from autoresearchd.experiment import winners
from autoresearchd.git import landing
from autoresearchd.log import reader, rows
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Action, Basis, Status
from autoresearchd.worker.held import resolutions
from autoresearchd.worker.held.stack import HeldWinners
from autoresearchd.workspace.workspace import Workspace


class Settler:
    """Its methods return what stands in the way, if anything does."""

    def __init__(self, workspace: Workspace, log: ProjectLog, held: HeldWinners) -> None:
        self._workspace = workspace
        self._repository = workspace.repository
        self._log = log
        self._held = held

    def settle(self, *, lands_unasked: bool) -> str | None:
        past = self._log.past
        if self._workspace.is_detached or not (past.held or past.requests):
            return None
        wanted: dict[Action, list[int]] = {action: [] for action in Action}
        for request in past.requests:
            wanted.setdefault(request.action, []).append(request.id)
        obstacle = None

        rejected = [row for row in past.held if row.id in wanted[Action.REJECT]]
        for row in rejected:
            self._held.resolve(row, resolutions.of(row, Status.REJECTED))
        for number in wanted[Action.REVERT]:
            obstacle = self._revert(number) or obstacle
        self._held.notice_landed()

        to_land = wanted[Action.ACCEPT]
        if lands_unasked:
            to_land += self._free_to_land()
        if to_land:
            obstacle = self._land_through(max(to_land)) or obstacle
        if rejected:
            obstacle = self._held.restack() or obstacle

        self._repository.release(self._log.name, but=[row.commit for row in self._log.past.held])
        return obstacle

    def _free_to_land(self) -> list[int]:
        """The winners at the bottom of the stack that need no review."""
        if self._workspace.project.merge != Merge.AUTO:
            return []
        return [row.id for row in takewhile(_needs_no_review, self._log.past.held)]

    def _land_through(self, number: int) -> str | None:
        """Land a held winner and those beneath it."""
        rebases_left = winners.MOST_REBASES
        while True:
            if problem := self._held.restack(through=number):
                return problem
            obstacle = self._land_in_order(number)
            if obstacle is None:
                return None
            if not (obstacle.has_branch_moved and rebases_left):
                return obstacle.detail
            rebases_left -= 1

    def _land_in_order(self, through: int) -> landing.Obstacle | None:
        stack = [row for row in self._log.past.held if row.id <= through]
        for row in stack:
            if obstacle := landing.land(self._repository, self._workspace.branch, row.base, row.commit or ""):
                return obstacle
            self._held.resolve(row, resolutions.of(row, Status.KEEP))
        return None

    def _revert(self, number: int) -> str | None:
        row = reader.find(self._log.name, number)
        merged = row.commit or ""
        tip = self._workspace.tip()
        tree = None
        if self._repository.has(merged):
            tree = winners.replay(self._workspace, "revert", merged, tip)
        if tree is None:
            return self._refuse_revert(row)

        commit = tip  # If the tree is the same, the change is gone already: by hand, or just before a crash.
        if tree != self._repository.tree(tip):
            message = f'Revert "experiment: {row.description}"\n\nThis reverts commit {merged}.\n'
            commit = self._repository.commit(tree, tip, message)
            if obstacle := landing.land(self._repository, self._workspace.branch, tip, commit):
                return obstacle.detail
        self._held.resolve(row, resolutions.reverted(row, commit))
        return None

    def _refuse_revert(self, row: rows.Experiment) -> str:
        command = f"git revert {(row.commit or '')[:12]}"
        failure = f"#{row.id} cannot be reverted cleanly. Run `{command}` on {self._workspace.branch} yourself."
        self._log.append(rows.Request(project=row.project, id=row.id, action=Action.REVERT, failure=failure))
        return failure


def _needs_no_review(row: rows.Experiment) -> bool:
    return not (row.for_review or row.review or row.basis == Basis.UNVERIFIED)
