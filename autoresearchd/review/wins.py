"""A project's winners as commits, and those commits on other ground."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autoresearchd.git import merges
from autoresearchd.log import reader, rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.situation import Situation, State
from autoresearchd.loop.job import Job
from autoresearchd.worker import recovery
from autoresearchd.workspace import worktrees


class Conflict(Exception):
    def __init__(self, row: rows.Experiment) -> None:
        super().__init__(f"#{row.id}")


@dataclass(frozen=True)
class Winners:
    rows: list[rows.Experiment]  # Oldest first. Where the user has rebased one, it has its new commit.
    ground: str  # A commit beneath them all, with no experiment in it that was taken back.
    missing: list[int]  # Merged, but no longer to be found on the branch.


def standing(job: Job, *beyond: str) -> Winners:
    """Those that are held or on the branch, less those that the revisions `beyond` have."""
    git, tip, found, missing = job.repository.git, job.workspace.tip(), [], []
    every = merges.among(job.repository, job.name, tip)
    new = merges.among(job.repository, job.name, tip, "--not", *beyond) if beyond else every
    for row in reader.experiments(reader.Cursor(), job.name):
        if row.status == "held":
            found.append(row)
        elif row.status != "keep":
            continue
        elif row.id in every.on_branch:
            commit, base = every.on_branch[row.id]
            found += [rows.Experiment.of(row, time=row.time, commit=commit, base=base)] * (row.id in new.on_branch)
        elif row.commit in every.reverted or not job.repository.contains(job.workspace.branch, row.commit or ""):
            missing.append(row.id)
        elif git("rev-list", "-1", row.commit or "", "--not", *beyond, "--"):  # It has no trailers.
            found.append(row)
    is_known = found and found[0].id in new.on_branch
    return Winners(found, new.ground or "" if is_known else found[0].base if found else tip, missing)


def replay(job: Job, wins: list[rows.Experiment], base: str, action: str = "cherry-pick") -> str:
    """A commit for each in turn, on top of `base`. Returns the last. Raises Conflict."""
    repository = job.repository
    with worktrees.create(repository, job.project, "run-0000-r", base) as place:
        for row in wins:
            if (tree := place.tree_after(action, row.commit or "")) is None:
                raise Conflict(row)
            message = repository.git("show", "--no-patch", "--no-show-signature", "--format=%B", row.commit or "")
            base = repository.commit(tree, base, message.rstrip() + "\n")
    return base


@contextmanager
def beside_worker(job: Job, patience: float | None = None) -> Iterator[Job]:
    """The project under another name, so that it can be measured while a worker holds it. Nothing may be logged."""
    project = recovery.stand_in(job.project)
    job.progress.listener.situation(
        Situation(State.WAITING, "for any other report, finalize or doctor of this project")
    )
    with recovery.claim(project.name, project, job.log, patience=patience):
        yield replace(job, project=project, progress=Progress(project.name, job.progress.listener))
