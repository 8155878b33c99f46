"""A project's winners as commits, and those commits on other ground."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from autoresearchd.ledger import reader, rows
from autoresearchd.loop import recovery
from autoresearchd.loop.job import Job
from autoresearchd.loop.progress import Progress
from autoresearchd.workspace import checkout


class Conflict(Exception):
    def __init__(self, row: rows.Experiment) -> None:
        super().__init__(f"#{row.id}")


def standing(job: Job) -> list[rows.Experiment]:
    """Those that are held or on the branch, oldest first. Where the user has rebased one, it has its new commit."""
    merged = job.repository.experiments_in(job.name, job.workspace.tip())
    found = []
    for row in reader.experiments(reader.Cursor(), job.name):
        if row.status == "held":
            found.append(row)
        elif row.status == "keep" and row.id in merged:
            commit, base = merged[row.id]
            found.append(rows.Experiment.of(row, time=row.time, commit=commit, base=base))
    return found


def replay(job: Job, wins: list[rows.Experiment], base: str, action: str = "cherry-pick") -> str:
    """A commit for each in turn, on top of `base`. Returns the last. Raises Conflict."""
    repository = job.repository
    with checkout.create(repository, job.project, "run-0000-r", base) as place:
        for row in wins:
            if (tree := place.tree_after(action, row.commit or "")) is None:
                raise Conflict(row)
            message = repository.git("show", "--no-patch", "--no-show-signature", "--format=%B", row.commit or "")
            base = repository.commit(tree, base, message.rstrip() + "\n")
    return base


@contextmanager
def beside_worker(job: Job) -> Iterator[Job]:
    """The project under another name, so that it can be measured while a worker holds it. Nothing may be logged."""
    project = recovery.stand_in(job.project)
    with recovery.claim(project.name, project, job.ledger, patience=None):
        yield replace(job, project=project, progress=Progress(project.name, job.progress.listener))
