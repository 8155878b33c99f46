"""Undoing a merged winner with a new commit."""

import shlex

from autoresearchd.base import paths
from autoresearchd.experiment.outcome import commit_message, replays
from autoresearchd.git import compose
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, records, rows
from autoresearchd.workspace.workspace import Workspace


def commit_that_reverts(workspace: Workspace, winner: rows.Experiment, tip: str) -> str | None:
    """A child of `tip` without the winner's change, or `tip` itself if the change is gone already. None on conflict."""
    repository = workspace.repository
    message = f'Revert "{commit_message.subject(winner)}"\n'
    if has_commit_of_its_own(repository, winner):
        tree = replays.replay(workspace, "revert", winner.commit or "", tip)
        message += f"\nThis reverts commit {winner.commit}.\n"
    else:
        tree = compose.with_patch(repository, tip, records.read(winner.project, winner.id, "patch"), "--reverse")
    if tree is None:
        return None
    if tree == repository.tree(tip):  # By hand, or just before a crash.
        return tip
    return repository.commit(tree, tip, message)


def command_by_hand(repository: Repository, winner: rows.Experiment) -> str:
    """What the user can run to undo a winner, and nothing else."""
    if has_commit_of_its_own(repository, winner):
        return f"git revert {(winner.commit or '')[:12]}"
    patch = paths.experiment_file(winner.project, winner.id, "patch")
    return f"git apply --reverse --3way {shlex.quote(str(patch))}"


def has_commit_of_its_own(repository: Repository, winner: rows.Experiment) -> bool:
    """A squash may also hold other winners, or the user's own work. Reverting it would undo those too."""
    commit = winner.commit or ""
    if not repository.has(commit):
        return False
    if not winner.by_user:
        return True
    sharing = [row for row in reader.experiments(reader.Cursor(), winner.project) if row.commit == commit]
    has_our_subject = repository.message(commit).startswith(commit_message.subject(winner) + "\n")
    return has_our_subject and len(sharing) == 1 and set(repository.changed(f"{commit}^", commit)) <= set(winner.files)
