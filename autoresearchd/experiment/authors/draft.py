"""The worktree in which an author edits, and the way from its edits to a candidate commit."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from autoresearchd.base import labels
from autoresearchd.base.text import slug
from autoresearchd.experiment.authors.selection import Selection
from autoresearchd.experiment.edits import patches, repeats, saved_edits
from autoresearchd.experiment.linked_files import LinkWatch
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Plan, Proposal
from autoresearchd.log.fold.past import Past
from autoresearchd.workspace.access import Actor
from autoresearchd.workspace.scope.path_rules import is_within
from autoresearchd.workspace.workspace import Workspace


class Draft:
    """A fresh worktree for an author, which `close` removes. Raises CommandFailed if its set-up fails."""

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
        self.links = LinkWatch(plan, workspace, block_project)
        self._plan = plan
        self._mode = mode
        self._workspace = workspace
        self._past = past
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

    def blank(self) -> Proposal:
        """The proposal before anything has been said or changed."""
        return Proposal(self._plan, self._plan.no_change, set_up=self._set_up)

    def commit(self, before: Proposal, answer: Mapping[str, Any]) -> Proposal:
        """A proposal of the worktree as it is now, with the account that `answer` gives."""
        proposal = replace(before, account=before.account.filled_from(answer), answer=answer)
        if self.links.fault:
            return replace(proposal, fault=self.links.fault)
        return Selection(proposal, self.worktree, self._mode, self.note).commit()

    def go_back_to(self, version: Proposal) -> None:
        """Put an earlier version into the worktree, and make its patch the one that is saved."""
        patches.save(version.plan, version.candidate.patch)
        if not self.worktree.root.is_dir():
            return
        provided = self._plan.project.copy + self._plan.project.link + self._set_up
        changes = self.worktree.changes()
        self.worktree.undo({path: is_new for path, is_new in changes.items() if not is_within(path, provided)})
        self.worktree.apply(version.candidate.patch)

    def mark_if_repeat(self, proposal: Proposal, *, by_description: bool = True) -> Proposal:
        """Note if the proposal tries an idea again. Of one that failed, that is a revisit only after a later win."""
        if proposal.fault or not (proposal.candidate.files and self._mode.makes_changes):
            return proposal
        if undecided := repeats.undecided_try(proposal, self._past.undecided, self._workspace.repository):
            return replace(proposal, revisits=undecided)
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


def _label(plan: Plan, past: Past) -> str:
    """The start of the worktree's name, such as `exp-0007-cache-the-table`."""
    idea = past.ideas.known.get(plan.idea or 0)
    words = ""
    if idea:
        words = slug(idea.text, 32)
    return labels.of_author(plan.number, words)
