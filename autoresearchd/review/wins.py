"""A project's winners as commits, and a place to measure them in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autoresearchd.git import merges
from autoresearchd.git.repository import Repository
from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Listener, Progress
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Status
from autoresearchd.worker import recovery
from autoresearchd.worker.winners import catching_up
from autoresearchd.workspace.workspace import Workspace


@dataclass(frozen=True)
class Winners:
    rows: list[rows.Experiment]  # In the order in which they build on each other, each with its commit of today.
    base: str  # A commit beneath them all, with no experiment in it that was taken back.
    missing: list[int]  # Merged, but no longer to be found on the branch.


def find(workspace: Workspace, past: Past, *but_not_in: str) -> Winners:
    """The winners that are merged or waiting, less those that the revisions `but_not_in` have."""
    repository = workspace.repository
    tip = _final_tip(workspace)
    experiments = catching_up.current_experiments(workspace.project, repository, past)
    missing = [row.id for row in experiments if row.status == Status.REVERTED and row.by_user]

    places = _places(repository, tip, but_not_in)
    merged = []
    for row in experiments:
        if row.status != Status.KEEP or row.bound_for:
            continue
        if row.commit in places:
            merged.append(row)
        elif not repository.is_ancestor(row.commit or "", tip):
            missing.append(row.id)
    merged.sort(key=lambda row: places[row.commit or ""])
    waiting = [row for row in experiments if row.is_waiting]

    found = [_on_its_parent(repository, row) for row in merged + waiting]
    if merged:
        return Winners(found, _beneath(workspace, found[0], tip, but_not_in), missing)
    if waiting and not waiting[0].bound_for:
        return Winners(found, found[0].base, missing)
    return Winners(found, tip, missing)


def _final_tip(workspace: Workspace) -> str:
    if workspace.project.has_own_branch:
        return workspace.repository.tip(workspace.source)
    return workspace.tip()


def _places(repository: Repository, tip: str, but_not_in: tuple[str, ...]) -> dict[str, int]:
    """Number the commits of a branch, each after its parents."""
    commits = repository.git("rev-list", "--topo-order", "--reverse", tip, "--not", *but_not_in, "--").split()
    return {commit: place for place, commit in enumerate(commits)}


def _on_its_parent(repository: Repository, row: rows.Experiment) -> rows.Experiment:
    parent = repository.find_commit(f"{row.commit}^")
    return rows.Experiment.of(row, time=row.time, base=parent or row.base)


def _beneath(workspace: Workspace, first: rows.Experiment, tip: str, but_not_in: tuple[str, ...]) -> str:
    """An earlier winner that was reverted only after `first` landed is still in that one's parent."""
    named = merges.among(workspace.repository, workspace.project.name, tip, "--not", *but_not_in)
    if named.base and first.id in named.on_branch:
        return named.base
    return first.base


@contextmanager
def beside_worker(
    workspace: Workspace, log: Log, listener: Listener, patience: float | None = None
) -> Iterator[tuple[Workspace, Progress]]:
    """A workspace under another name, in which a project can be measured while its worker holds it."""
    stand_in = recovery.stand_in(workspace.project)
    listener.situation(Situation(State.WAITING, "for any other report, finalize or doctor of this project"))
    with recovery.claim(stand_in.name, stand_in, log, patience=patience):
        yield workspace.of(stand_in), Progress(stand_in.name, listener)
        workspace.repository.release(stand_in.name, but=[])
