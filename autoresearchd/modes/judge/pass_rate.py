"""The meter of `cases`: an agent does each task under a worktree's Claude config, and the task's check decides."""

import os
import shutil
from collections import defaultdict
from pathlib import Path

from autoresearchd.agents.protocol import Ending, Role
from autoresearchd.base import tree
from autoresearchd.config.schema import Case
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.runner import seeded
from autoresearchd.modes.judge import trying
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.scope.path_rules import is_evaluation
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_NOT_COPIED = shutil.ignore_patterns(".git", ".claude", ".worktrees")


class PassRate:
    """A reading is the share of the cases that pass. Reading raises AgentFailed if the agent cannot do its work."""

    needs_warm_up = False

    def __init__(self, agent: PaidAgent, workspace: Workspace, *, held_out: bool) -> None:
        self._agent = agent
        self._workspace = workspace
        numbered = enumerate(workspace.project.cases, 1)
        self._cases = {number: case for number, case in numbered if case.holdout == held_out}
        self._failures: dict[Path, set[int]] = defaultdict(set)

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        failed = [number for number, case in self._cases.items() if not self._passes(case, worktree.folder, seed)]
        self._failures[worktree.root].update(failed)
        return Readout(1 - len(failed) / len(self._cases))

    def failures_under(self, worktree: Worktree) -> list[int]:
        """The numbers of the cases that have ever failed under a worktree's config."""
        return sorted(self._failures[worktree.root])

    def _passes(self, case: Case, config: Path, seed: int) -> bool:
        self._agent.require_money(Role.CASE)
        with trying.folder_under(config, self._workspace, self._agent.plan.number) as task:
            shutil.copytree(case.folder, task.folder, symlinks=True, ignore=_NOT_COPIED, dirs_exist_ok=True)
            self._let_agent_work(case, task)
            return self._check(case, task, seed)

    def _let_agent_work(self, case: Case, task: Worktree) -> None:
        try:
            reply = self._agent.ask(Role.CASE, case.prompt, task)
        except AgentFailed as failure:
            if not case.holdout:
                raise
            # What the agent printed may quote the case.
            detail = "the agent failed on a held-out case; its output is saved"
            raise AgentFailed(failure.verdict.reason, detail) from None
        if reply.ending == Ending.LIMIT:
            self._agent.require_money(Role.CASE)  # A task that the cap cut short says nothing of the config.

    def _check(self, case: Case, task: Worktree, seed: int) -> bool:
        if Path(os.path.realpath(task.folder)) != task.folder:  # It is now a link, to a folder that is not ours.
            return False
        _restore_evaluation(case, task.folder)
        try:
            self._workspace.check(task, case.check, env=seeded(seed))
        except CommandFailed:
            return False
        return True


def _restore_evaluation(case: Case, folder: Path) -> None:
    """Put back the case's tests and the files that its check names, whatever the agent did to them."""
    named = command_words.named_paths([case.check]) | command_words.recipe_paths([case.check])
    for file in tree.files(Path(case.folder)):
        path = file.relative_to(case.folder)
        if not file.is_file() or path.parts[0] in (".git", ".claude"):
            continue
        if str(path) in named or is_evaluation(str(path)):
            _clear_the_way(folder, path)
            shutil.copy(file, folder / path)


def _clear_the_way(folder: Path, path: Path) -> None:
    """Make room for a file, without following any link that the agent has put where a folder was."""
    for parent in reversed(path.parents[:-1]):
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            (folder / parent).unlink()
    remove_tree(folder / path)
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
