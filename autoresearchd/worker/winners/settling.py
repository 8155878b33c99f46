"""Serving the user's requests to accept, reject or revert, and landing the held winners that may land."""

from itertools import takewhile

from autoresearchd.config.choices import Merge
from autoresearchd.experiment.outcome import winners
from autoresearchd.experiment.outcome.lander import Lander
from autoresearchd.git import landing
from autoresearchd.log import reader, rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Action, Basis, Status
from autoresearchd.modes.choice import Modes
from autoresearchd.worker.winners import catching_up, resolutions, reverting
from autoresearchd.worker.winners.own_branch import OwnBranch
from autoresearchd.worker.winners.stack import HeldWinners
from autoresearchd.workspace.workspace import Workspace


class Settler:
    """Its methods return what stands in the way, if anything does."""

    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress, modes: Modes) -> None:
        self._workspace = workspace
        self._repository = workspace.repository
        self._log = log
        self._progress = progress
        self._modes = modes
        self._held = HeldWinners(workspace, log, progress, modes)
        self._lander = Lander(workspace, log, progress)

    def settle(self, *, lands_unasked: bool) -> str | None:
        if self._workspace.is_detached:
            return None
        logged = self._log.past.logged
        for row in catching_up.catch_up(self._workspace.project, self._repository, self._log):
            self._progress.listener.verdict(row)

        rejected = self._asked_to(Action.REJECT)
        for number in rejected:
            self._reject(reader.find(self._log.name, number))
        obstacle = None
        for number in self._asked_to(Action.REVERT):
            obstacle = self._revert(reader.find(self._log.name, number)) or obstacle
        obstacle = self._bring_branch_up_to_date() or obstacle

        obstacle = self._land(self._asked_to(Action.ACCEPT), lands_unasked=lands_unasked) or obstacle
        if rejected:
            obstacle = self._held.restack() or obstacle

        if self._log.past.logged != logged:
            self._repository.release(self._log.name, but=[row.commit for row in self._log.past.held])
        return obstacle

    def _asked_to(self, action: Action) -> list[int]:
        return [request.id for request in self._log.past.requests if request.action == action]

    def _bring_branch_up_to_date(self) -> str | None:
        if not self._workspace.project.has_own_branch:
            self._workspace.open_branch()
            return None
        runs_checks = not self._modes.of_project().commands_may_fail
        return OwnBranch(self._workspace, self._log, self._progress, runs_checks=runs_checks).follow()

    def _free_to_land(self) -> list[int]:
        """The winners at the bottom of the stack that need no review."""
        if self._workspace.project.merge == Merge.REVIEW:
            return []
        return [row.id for row in takewhile(_needs_no_review, self._log.past.held)]

    def _last_to_land(self, accepted: list[int], *, lands_unasked: bool) -> int:
        """The id of the topmost winner that may land now, or 0."""
        if lands_unasked:
            return max(accepted + self._free_to_land(), default=0)
        return max(accepted, default=0)

    def _land(self, accepted: list[int], *, lands_unasked: bool) -> str | None:
        """Land the winners that may land, and those beneath them."""
        last = self._last_to_land(accepted, lands_unasked=lands_unasked)
        rebases_left = winners.MOST_REBASES
        while True:
            if problem := self._held.restack(through=last):
                return problem
            # One that was judged again may have come to need review.
            last = min(last, self._last_to_land(accepted, lands_unasked=lands_unasked))
            obstacle = self._land_in_order(last)
            if obstacle is None:
                return None
            if not (obstacle.has_branch_moved and rebases_left):
                return obstacle.detail
            rebases_left -= 1

    def _land_in_order(self, through: int) -> landing.Obstacle | None:
        stack = [row for row in self._log.past.held if row.id <= through]
        for row in stack:
            if obstacle := self._lander.land(row.base, row.commit or ""):
                return obstacle
            self._held.resolve(row, resolutions.of(row, Status.KEEP))
        return None

    def _reject(self, row: rows.Experiment) -> None:
        if row.is_waiting or row.is_set_aside:
            self._held.resolve(row, resolutions.of(row, Status.REJECTED))
        else:
            self._refuse(row, Action.REJECT, f"#{row.id} has reached {row.branch} meanwhile.")

    def _revert(self, row: rows.Experiment) -> str | None:
        if row.bound_for:  # Our branch is built again without it.
            self._held.resolve(row, resolutions.of(row, Status.REVERTED))
            return None
        tip = self._workspace.tip()
        commit = None
        if not self._workspace.project.has_own_branch:
            commit = reverting.commit_that_reverts(self._workspace, row, tip)
        if commit is None:
            command = reverting.command_by_hand(self._repository, row)
            failure = f"#{row.id} cannot be reverted cleanly. Run `{command}` on {row.branch} yourself."
            return self._refuse(row, Action.REVERT, failure)
        if commit != tip and (obstacle := self._lander.land(tip, commit)):
            return obstacle.detail
        self._held.resolve(row, resolutions.reverted(row, commit))
        return None

    def _refuse(self, row: rows.Experiment, action: Action, failure: str) -> str:
        self._log.append(rows.Request(project=row.project, id=row.id, action=action, failure=failure))
        return failure


def _needs_no_review(row: rows.Experiment) -> bool:
    return not (row.for_review or row.review or row.basis == Basis.UNVERIFIED)
