"""The worktree in which an author edits, and the way from its edits to a candidate commit."""

import copy
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from autoresearchd.base import paths
from autoresearchd.base.text import listing, slug
from autoresearchd.experiment import patches, repeats, saved_edits
from autoresearchd.experiment.leftovers import is_leftover
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Lost, Plan, Proposal
from autoresearchd.git.command import GitError
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Reason
from autoresearchd.workspace import links
from autoresearchd.workspace.access import Actor
from autoresearchd.workspace.path_rules import is_within
from autoresearchd.workspace.workspace import Workspace

# Past these, nothing is written to the user's repository at all.
_MOST_FILES = 2000
_MOST_NEW_BYTES = 16 * patches.MOST_BYTES


class Draft:
    """Making one sets up a fresh worktree, and raises CommandFailed if the set-up fails. `close` removes it."""

    def __init__(
        self,
        plan: Plan,
        mode: Mode,
        workspace: Workspace,
        past: Past,
        *,
        note: Callable[[str], None],
        block_project: Callable[[str], None],
    ) -> None:
        self.note = note
        self.link_fault: Lost | None = None
        self._plan = plan
        self._mode = mode
        self._workspace = workspace
        self._past = past
        self._block_project = block_project
        with ExitStack() as exits:
            fresh = workspace.worktree(_label(plan, past), plan.base, Actor.AGENT, setup=not mode.read_only)
            self.worktree = exits.enter_context(fresh)
            self._set_up = self._made_by_setup()
            self._exits = exits.pop_all()

    def close(self) -> None:
        self._exits.close()

    def save_edits_on_close(self) -> None:
        """Keep all that is edited here, even through a crash. That is for the work of a person."""
        project = self._plan.project
        provided = project.copy + project.link + self._set_up
        self._exits.enter_context(saved_edits.saving(project.name, self._plan.number, self.worktree, provided))

    def noting_to(self, note: Callable[[str], None]) -> "Draft":
        """The same draft, with its notes sent elsewhere."""
        twin = copy.copy(self)
        twin.note = note
        return twin

    def blank(self) -> Proposal:
        """The proposal before anything has been said or changed."""
        return Proposal(self._plan, self._plan.no_change, set_up=self._set_up)

    @contextmanager
    def watching_links(self, *, is_confined: bool) -> Iterator[None]:
        """Linked files are the user's own and part of every measurement, so a change to one needs their eyes."""
        if is_confined:
            linked = []
        else:
            linked = self._workspace.linked
        before = links.stamps(linked)
        try:
            yield
        finally:
            if changed := links.changed(before, links.stamps(linked)):
                names = listing([paths.shorten(file) for file in changed])
                advice = "Check that, and use `copy` for `link`."
                self._block_project(f"{names} changed while the agent ran, with no sandbox. {advice}")
                self.link_fault = Lost(Reason.FROZEN_PATH, f"{names} is linked, and may not be changed")

    def commit(self, before: Proposal, answer: Mapping[str, Any]) -> Proposal:
        """A proposal of the worktree as it is now, with the account that `answer` gives."""
        proposal = replace(before, account=before.account.filled_from(answer), answer=answer)
        try:
            tree = self.link_fault or self._tree()
        except GitError as error:
            tree = Errored(Reason.AGENT_ERROR, f"what the agent left cannot be committed: {error}")
        if isinstance(tree, Lost | Errored):
            return replace(proposal, fault=tree)
        return patches.adopt(proposal, self._workspace.repository, tree)

    def recognise(self, proposal: Proposal, *, by_description: bool = True) -> Proposal:
        """Note if the proposal tries a failed idea again. That is a revisit only where a win has come in between."""
        if proposal.fault or not (proposal.candidate.files and self._mode.makes_changes):
            return proposal
        memory = self._past.memory
        earlier = repeats.earlier_try(proposal, memory, self._workspace.repository, by_description=by_description)
        if earlier is None:
            return proposal
        if memory.has_won_since(earlier):
            return replace(proposal, revisits=earlier.id)
        self.note(f"repeats #{earlier.id}")
        return proposal

    def _made_by_setup(self) -> list[str]:
        if not self._plan.project.setup:
            return []
        return list(self.worktree.changes(whole_folders=True, ignored=True))

    def _tree(self) -> str | Lost | Errored:
        if not self.worktree.root.is_dir():
            return self._plan.base_tree
        changed = self._changed_paths()
        if nested := [path for path in changed if os.path.exists(self.worktree.folder / path / ".git")]:
            return Lost(Reason.OUT_OF_SCOPE, f"{listing(nested)} is a submodule or a repository of its own")
        size = sum(map(self._size, changed))
        if len(changed) > _MOST_FILES or size > _MOST_NEW_BYTES:
            extent = f"{len(changed):,} files of {size:,} bytes"
            return Lost(Reason.TOO_LARGE, f"changed {extent}, such as {listing(changed)}")
        return self.worktree.tree_with(changed)

    def _changed_paths(self) -> list[str]:
        taken = []
        left_out = []
        for path, is_new in self.worktree.changes().items():
            if self._is_incidental(path, is_new=is_new):
                continue
            if self._mode.takes(self._plan, path, is_new=is_new):
                taken.append(path)
            else:
                left_out.append(path)
        if left_out:
            lead = "left out of the candidate, as new tests" if self._mode.makes_changes else "edits left out"
            self.note(f"{lead}: {listing(sorted(left_out))}")
        return taken

    def _is_incidental(self, path: str, *, is_new: bool) -> bool:
        """Whether a change is the work of the set-up, of the project's commands, or of the agent's own tools."""
        project = self._plan.project
        rules = self._plan.rules
        if is_within(path, project.copy + project.link):
            return True
        if is_leftover(self.blank(), path, is_new=is_new):
            if not is_new and rules.is_editable(path):
                self.note(f"left out of the candidate, as the project's own commands rewrite it: {path}")
            return True
        if is_new:
            return rules.is_litter(path) or self._is_placeholder(path)
        return rules.is_litter(path) and path.endswith(".pyc")

    def _is_placeholder(self, path: str) -> bool:
        """When it is killed, Claude Code's sandbox leaves empty files such as .bashrc, here and at the root."""
        from_its_top = re.sub(r"^(\.\./)*", "", path)
        return from_its_top.startswith(".") and self._size(path) == 0

    def _size(self, path: str) -> int:
        try:
            return os.lstat(self.worktree.root / self.worktree.repository.from_root(path)).st_size
        except OSError:
            return 0


def _label(plan: Plan, past: Past) -> str:
    """The start of the worktree's name, such as `exp-0007-cache-the-table`."""
    idea = past.ideas.known.get(plan.idea or 0)
    words = ""
    if idea:
        words = slug(idea.text, 32)
    return f"exp-{plan.number:04d}-{words}".rstrip("-")
