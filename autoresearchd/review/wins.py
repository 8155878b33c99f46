"""A project's winners as commits, and replaying those commits elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autoresearchd.git import merges
from autoresearchd.log import reader, rows
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Listener, Progress
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Status
from autoresearchd.worker import recovery
from autoresearchd.workspace import worktrees
from autoresearchd.workspace.workspace import Workspace


class Conflict(Exception):
    def __init__(self, row: rows.Experiment) -> None:
        super().__init__(f"#{row.id}")


@dataclass(frozen=True)
class Winners:
    rows: list[rows.Experiment]  # Oldest first. Where the user has rebased one, it has its new commit.
    base: str  # A commit beneath them all, with no experiment in it that was taken back.
    missing: list[int]  # Merged, but no longer to be found on the branch.


def find(workspace: Workspace, *but_not_in: str) -> Winners:
    """The winners that are held or on the branch, less those that the revisions `but_not_in` have."""
    repository = workspace.repository
    name = workspace.project.name
    tip = workspace.tip()
    every = merges.among(repository, name, tip)
    if but_not_in:
        wanted = merges.among(repository, name, tip, "--not", *but_not_in)
    else:
        wanted = every

    found = []
    missing = []
    for row in reader.experiments(reader.Cursor(), name):
        commit = row.commit or ""
        if row.status == Status.HELD:
            found.append(row)
        elif row.status != Status.KEEP:
            continue
        elif row.id in every.on_branch:
            if row.id in wanted.on_branch:
                commit, parent = every.on_branch[row.id]
                found.append(rows.Experiment.of(row, time=row.time, commit=commit, base=parent))
        elif commit in every.reverted or not repository.contains(workspace.branch, commit):
            missing.append(row.id)
        elif repository.git("rev-list", "-1", commit, "--not", *but_not_in, "--"):  # It has no trailers.
            found.append(row)

    if not found:
        return Winners([], tip, missing)
    if found[0].id in wanted.on_branch:
        return Winners(found, wanted.base or "", missing)
    return Winners(found, found[0].base, missing)


def replay(workspace: Workspace, winners: list[rows.Experiment], base: str, git_command: str = "cherry-pick") -> str:
    """Make a commit for each winner in turn, on top of `base`, and return the last. Raises Conflict."""
    repository = workspace.repository
    with worktrees.create(repository, workspace.project, "run-0000-r", base) as worktree:
        for row in winners:
            tree = worktree.tree_after(git_command, row.commit or "")
            if tree is None:
                raise Conflict(row)
            message = repository.git("show", "--no-patch", "--no-show-signature", "--format=%B", row.commit or "")
            base = repository.commit(tree, base, message.rstrip() + "\n")
    return base


@contextmanager
def beside_worker(
    workspace: Workspace, log: Log, listener: Listener, patience: float | None = None
) -> Iterator[tuple[Workspace, Progress]]:
    """A workspace under another name, in which a project can be measured while its worker holds it."""
    stand_in = recovery.stand_in(workspace.project)
    listener.situation(Situation(State.WAITING, "for any other report, finalize or doctor of this project"))
    with recovery.claim(stand_in.name, stand_in, log, patience=patience):
        yield workspace.of(stand_in), Progress(stand_in.name, listener)
