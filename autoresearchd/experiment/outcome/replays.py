"""A winner's change on another base."""

from autoresearchd.base import labels
from autoresearchd.experiment.outcome import commit_message
from autoresearchd.git import compose
from autoresearchd.log import records, rows
from autoresearchd.workspace import worktrees
from autoresearchd.workspace.workspace import Workspace


def replay(workspace: Workspace, git_command: str, commit: str, base: str) -> str | None:
    """The tree that `cherry-pick` or `revert` of a commit gives on `base`, or None if they conflict.

    Only this one commit is replayed, so commits that the user dropped beneath it do not come back.
    """
    with worktrees.create(workspace.repository, workspace.project, labels.REBASED, base) as worktree:
        return worktree.tree_after(git_command, commit)


def copy_onto(workspace: Workspace, winner: rows.Experiment, base: str) -> str | None:
    """A commit with a winner's change and message on `base`. It is `base` if that changes nothing, None on conflict."""
    repository = workspace.repository
    commit = winner.commit or ""
    if commit and repository.find_commit(f"{commit}^") == base:
        return commit
    if commit and repository.has(commit):
        tree = replay(workspace, "cherry-pick", commit, base)
        message = repository.message(commit)
    else:
        tree = compose.with_patch(repository, base, records.read(winner.project, winner.id, "patch"))
        message = commit_message.in_brief(winner)
    if tree is None:
        return None
    if tree == repository.tree(base):
        return base
    return repository.commit(tree, base, message)


def is_applied(workspace: Workspace, winner: rows.Experiment, tip: str) -> bool:
    """Whether a branch has come to hold a winner's change.

    A winner that only undid part of one beneath it also changes nothing without that one, but never did.
    """
    fork = workspace.repository.git.maybe("merge-base", winner.commit or "", tip)
    if fork and copy_onto(workspace, winner, fork) == fork:
        return False
    return copy_onto(workspace, winner, tip) == tip
