"""Under `merge: branch`: keeping our branch as the user's tip, with the winners on it that have not arrived there.

The log says what the branch holds, so it can be built again at any time.
"""

from dataclasses import dataclass, field

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import head, printable
from autoresearchd.experiment.outcome import replays
from autoresearchd.experiment.outcome.lander import Lander
from autoresearchd.git import landing
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Reason, Status
from autoresearchd.measure import commits, machine
from autoresearchd.measure.runner import RunFailed
from autoresearchd.worker.winners import resolutions
from autoresearchd.workspace.workspace import Workspace

_LONGEST_FAILURE = 3000


@dataclass
class _Rebuilt:
    """The branch as it is to be, and what becomes of each winner."""

    tip: str
    changes: list[tuple[rows.Experiment, rows.Resolution]] = field(default_factory=list)


class OwnBranch:
    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress, *, runs_checks: bool) -> None:
        """`runs_checks` is false where the commands may fail anyway."""
        self._workspace = workspace
        self._repository = workspace.repository
        self._log = log
        self._progress = progress
        self._runs_checks = runs_checks and bool(workspace.project.commands)

    def follow(self) -> str | None:
        """Build the branch again if it is not as it should be. Returns what stands in the way, if anything does."""
        branch = self._workspace.branch
        base = self._repository.tip(self._workspace.source)
        old = self._repository.find_tip(branch) or ""
        if old and self._is_current(old, base):
            return None
        if old:
            self._require_only_ours(old, base)
        if obstacle := landing.in_use(self._repository, branch):
            return obstacle

        rebuilt = self._rebuild(base)
        rebase = rows.Rebase(project=self._log.name, branch=branch, old=old, base=base, commit=rebuilt.tip)
        self._log.append(*(resolution for _, resolution in rebuilt.changes), rebase)
        refusal = Lander(self._workspace, self._log, self._progress).land(old, rebuilt.tip)
        self._tell_of(rebuilt)
        return refusal.detail if refusal else None

    def _is_current(self, tip: str, base: str) -> bool:
        """Whether its newest commits are the winners, with the user's tip right beneath them."""
        expected = [base, *self._log.past.on_own_branch.values()]
        newest = self._repository.git("rev-list", "--first-parent", f"--max-count={len(expected)}", tip).split()
        return newest[::-1] == expected

    def _require_only_ours(self, tip: str, base: str) -> None:
        """Building the branch again would drop a commit that the user has made on it."""
        ours = "".join(f"^{commit}\n" for commit in _logged_commits(self._log.name))
        theirs = self._repository.git("rev-list", "--ignore-missing", "--stdin", tip, f"^{base}", stdin=ours)
        if theirs:
            branch = self._workspace.branch
            raise Blocked(
                f"{branch} has a commit of yours, {theirs[:7]}, which would be lost when it follows "
                f"{self._workspace.source}. Keep it under another name: `git branch -m {branch} NAME`. "
                "The branch of winners is then made again."
            )

    def _rebuild(self, base: str) -> _Rebuilt:
        """Checking each winner alone is slow, so that is done only if they fail together."""
        waiting = self._waiting()
        rebuilt = self._replay(waiting, base, checks_each=False)
        is_new = rebuilt.changes and rebuilt.tip != base
        if is_new and self._runs_checks and self._failure(rebuilt.tip) and not self._failure(base):
            return self._replay(waiting, base, checks_each=True)
        return rebuilt

    def _waiting(self) -> list[rows.Experiment]:
        ids = self._log.past.on_own_branch
        if not ids:
            return []
        return [row for row in reader.experiments(reader.Cursor(), self._log.name) if row.id in ids]

    def _replay(self, waiting: list[rows.Experiment], base: str, *, checks_each: bool) -> _Rebuilt:
        rebuilt = _Rebuilt(base)
        for row in waiting:
            resolution = self._put_on(rebuilt.tip, row, base, checks=checks_each)
            is_on_ours = resolution.status == Status.KEEP and not resolution.branch
            if is_on_ours:
                rebuilt.tip = resolution.commit or ""
            if not is_on_ours or resolution.commit != row.commit:
                rebuilt.changes.append((row, resolution))
        return rebuilt

    def _put_on(self, tip: str, row: rows.Experiment, base: str, *, checks: bool) -> rows.Resolution:
        source = self._workspace.source
        commit = replays.copy_onto(self._workspace, row, tip)
        if commit is None:
            detail = f"set aside, as it no longer applies to {source} ({base[:7]}) and the winners beneath it"
            return resolutions.of(row, Status.DISCARD, reason=Reason.CONFLICT, detail=detail)
        if commit == tip and replays.is_applied(self._workspace, row, base):
            return resolutions.arrived(row, source, base)
        if commit == tip:
            detail = "set aside, as it changes nothing without a winner that was beneath it"
            return resolutions.of(row, Status.DISCARD, reason=Reason.NO_CHANGE, detail=detail)
        self._repository.keep(self._log.name, commit)
        if checks and (failure := self._failure(commit)):
            detail = f"set aside, as it fails on {source} ({base[:7]}): {failure}"
            return resolutions.of(row, Status.DISCARD, reason=Reason.CHECKS_FAILED, detail=detail)
        return resolutions.rebased(row, commit)

    def _failure(self, commit: str) -> str | None:
        subject = f"following {self._workspace.source}"
        try:
            with machine.exclusive(self._progress, subject):
                self._progress.measuring(f"{subject}: checks on {commit[:7]}")
                commits.require_passing(self._workspace, commit)
        except RunFailed as failure:
            return head(printable(str(failure)), _LONGEST_FAILURE)
        return None

    def _tell_of(self, rebuilt: _Rebuilt) -> None:
        for row, resolution in rebuilt.changes:
            if resolution.detail:
                self._progress.listener.verdict(rows.resolved(row, resolution))


def _logged_commits(project: str) -> set[str]:
    """All that we have ever put on our branch. Trailers would not tell, as a commit that is amended keeps them."""
    logged = (row for row in reader.Cursor().advance() if row.project == project)
    return {
        row.commit for row in logged if isinstance(row, rows.Landing | rows.Resolution | rows.Rebase) and row.commit
    }


def finish_move(repository: Repository, rebase: rows.Rebase | None) -> None:
    """Make the move that a dead worker had logged and not made."""
    if rebase and rebase.old != rebase.commit and repository.find_tip(rebase.branch) == rebase.old:
        landing.move_unused(repository, rebase.branch, rebase.old, rebase.commit, on_tear=lambda _tear: None)
