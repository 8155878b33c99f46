"""Running the reproduction of a bug: a command, with the new files that its experiment saved as a patch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autoresearchd.base import labels
from autoresearchd.log import records
from autoresearchd.measure.runner import new_seed, seeded
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

RUNS = 2


@dataclass(frozen=True)
class Reproduction:
    workspace: Workspace
    command: str
    experiment: int

    @property
    def patch(self) -> bytes:
        return records.read(self.workspace.project.name, self.experiment, "patch")

    @contextmanager
    def set_up_on(self, commit: str) -> Iterator[Worktree | None]:
        """A fresh worktree with the reproduction's files, or None if they no longer fit."""
        patch = self.patch
        with self.workspace.worktree(labels.REPRODUCTION, commit) as worktree:
            fits = not patch or worktree.apply(patch)
            yield worktree if fits else None

    def failure_in(self, worktree: Worktree) -> CommandFailed | None:
        """Run the command once."""
        try:
            self.workspace.check(worktree, self.command, env=seeded(new_seed()))
        except CommandFailed as failure:
            return failure
        return None
