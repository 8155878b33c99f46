"""Putting several winners on another commit, or taking them off one."""

from collections import defaultdict

from autoresearchd.experiment.outcome import commit_message, replays
from autoresearchd.git import compose
from autoresearchd.git.repository import Repository
from autoresearchd.log import rows
from autoresearchd.workspace.workspace import Workspace


class Conflict(Exception):
    def __init__(self, row: rows.Experiment) -> None:
        super().__init__(f"#{row.id}")


def replay(workspace: Workspace, winners: list[rows.Experiment], base: str) -> str:
    """Make a commit for each winner in turn, on top of `base`, and return the last. Raises Conflict."""
    for row in _one_for_each_commit(workspace, winners):
        commit = replays.copy_onto(workspace, row, base)
        if commit is None:
            raise Conflict(row)
        workspace.repository.keep(workspace.project.name, commit)
        base = commit
    return base


def revert(workspace: Workspace, winners: list[rows.Experiment], top: str) -> str:
    """Make a commit that is `top` without the winners. Raises Conflict."""
    for row in reversed(_one_for_each_commit(workspace, winners)):
        tree = replays.replay(workspace, "revert", row.commit or "", top)
        if tree is None:
            raise Conflict(row)
        top = workspace.repository.commit(tree, top, "without a winner\n")
    return top


def _one_for_each_commit(workspace: Workspace, winners: list[rows.Experiment]) -> list[rows.Experiment]:
    """A squash may have brought several winners, and the user's own work. It counts once, with the winners' files."""
    by_commit: dict[str | None, list[rows.Experiment]] = defaultdict(list)
    for row in winners:
        key = row.commit if _is_brought_by_its_commit(workspace.repository, row) else f"patch of {row.id}"
        by_commit[key].append(row)
    return [_joined(workspace.repository, together) for together in by_commit.values()]


def _is_brought_by_its_commit(repository: Repository, row: rows.Experiment) -> bool:
    """A winner that the user has made by hand, over several commits, is logged with the last of those."""
    if not row.commit:
        return False
    return not row.by_user or not set(row.files).isdisjoint(repository.changed(row.base, row.commit or ""))


def _joined(repository: Repository, together: list[rows.Experiment]) -> rows.Experiment:
    first = together[0]
    if not first.by_user:
        return first
    files = {path for row in together for path in row.files}
    if _is_brought_by_its_commit(repository, first):
        tree = repository.tree(compose.overlay(repository, first.base, first.commit or "", files.__contains__))
        commit = repository.commit(tree, first.base, commit_message.in_brief(*together))
    else:
        commit = None  # Its saved patch stands in.
    return rows.Experiment.of(first, commit=commit)
