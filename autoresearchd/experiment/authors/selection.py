"""Choosing which of the changes in an author's worktree belong to its candidate."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from autoresearchd.base.text import listing
from autoresearchd.base.tree import is_too_deep
from autoresearchd.experiment.edits import patches
from autoresearchd.experiment.edits.leftovers import is_leftover
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Lost, Proposal
from autoresearchd.git.command import GitError
from autoresearchd.log.words import Reason
from autoresearchd.workspace.scope.path_rules import is_within
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.worktrees import Worktree

# Past these, nothing is written to the user's repository at all.
_MOST_FILES = 2000
_MOST_NEW_BYTES = 16 * patches.MOST_BYTES


@dataclass(frozen=True)
class Selection:
    proposal: Proposal
    worktree: Worktree
    mode: Mode
    note: Callable[[str], None]

    def commit(self) -> Proposal:
        """The proposal with the worktree's edits as its candidate, or with the fault that prevents that."""
        if not self.worktree.root.is_dir():
            return replace(self.proposal, candidate=self.proposal.plan.no_change)
        try:
            changed = self._changed_paths()
            if refusal := self._refusal(changed):
                return replace(self.proposal, fault=refusal)
            tree = self.worktree.tree_with(changed)
        except GitError as error:
            fault = Errored(Reason.AGENT_ERROR, f"what the agent left cannot be committed: {error}")
            return replace(self.proposal, fault=fault)
        return patches.adopt(self.proposal, self.worktree.repository, tree)

    def _changed_paths(self) -> list[str]:
        included = []
        left_out = []
        unusable = []
        for path, is_new in self.worktree.changes().items():
            if is_new and self._is_unusable(path):
                unusable.append(path)
                continue
            if self._is_incidental(path, is_new=is_new):
                continue
            if self.mode.includes_file(self.proposal.plan, path, is_new=is_new):
                included.append(path)
            else:
                left_out.append(path)
        if left_out:
            lead = "left out of the candidate, as new tests" if self.mode.makes_changes else "edits left out"
            self.note(f"{lead}: {listing(sorted(left_out))}")
        if unusable:
            self.note(f"left out of the candidate, as unreadable or nested too deeply: {listing(sorted(unusable))}")
        return included

    def _is_unusable(self, path: str) -> bool:
        """Whether git cannot take a file. A container, for one, may leave a file that only root can read."""
        if is_too_deep(path):
            return True
        file = self.worktree.root / self.worktree.repository.from_root(path)
        return not (os.path.islink(file) or os.access(file, os.R_OK))

    def _refusal(self, changed: list[str]) -> Lost | None:
        if nested := [path for path in changed if os.path.exists(self.worktree.folder / path / ".git")]:
            return Lost(Reason.OUT_OF_SCOPE, f"{listing(nested)} is a submodule or a repository of its own")
        size = sum(map(self._size, changed))
        if len(changed) > _MOST_FILES or size > _MOST_NEW_BYTES:
            extent = f"{len(changed):,} files of {size:,} bytes"
            return Lost(Reason.TOO_LARGE, f"changed {extent}, such as {listing(changed)}")
        return None

    def _is_incidental(self, path: str, *, is_new: bool) -> bool:
        """Whether a change is the work of the set-up, of the project's commands, or of the agent's own tools."""
        project = self.proposal.plan.project
        rules = self.proposal.plan.rules
        if is_within(path, project.copy + project.link):
            return True
        if is_leftover(self.proposal, path, is_new=is_new):
            if not is_new and rules.is_editable(path):
                self.note(f"left out of the candidate, as the project's own commands rewrite it: {path}")
            return True
        if is_new:
            return rules.is_litter(path) or self._is_placeholder(path)
        return rules.is_litter(path) and toolchains.is_bytecode(path)

    def _is_placeholder(self, path: str) -> bool:
        """Whether a file is a sandbox's placeholder.

        When it is killed, Claude Code's sandbox leaves empty files such as .bashrc, here and at the root.
        """
        from_its_top = re.sub(r"^(\.\./)*", "", path)
        return from_its_top.startswith(".") and self._size(path) == 0

    def _size(self, path: str) -> int:
        try:
            return os.lstat(self.worktree.root / self.worktree.repository.from_root(path)).st_size
        except OSError:
            return 0
