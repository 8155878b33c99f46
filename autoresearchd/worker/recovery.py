"""Taking charge of a project: whatever its last worker left half done is finished or undone, from the log and git."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from msgspec import structs

from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import wallet
from autoresearchd.git.repository import Repository
from autoresearchd.log import records, rows
from autoresearchd.log.log import Log
from autoresearchd.process import strays
from autoresearchd.worker import saved_edits
from autoresearchd.workspace import worktrees


@contextmanager
def claim(name: str, project: Project | None, log: Log, *, patience: float | None = locks.MOMENT) -> Iterator[None]:
    """Hold a project's lock, and recover on taking it and on an untidy exit. Raises locks.Taken."""
    with ExitStack() as stack:
        stack.enter_context(locks.hold(locks.of_project(name), patience=patience))
        live.write(
            locks.of_project(name),
            pid=os.getpid(),
            state="waiting",
            detail="putting in order what its last worker left",
        )
        stack.enter_context(strays.tethered(name))
        recover(name, project, log)
        live.write(locks.of_project(name), pid=os.getpid(), state="idle", detail="")
        try:
            yield
        except BaseException:
            recover(name, project, log)
            raise


def recover_all(config: Config | None, log: Log) -> None:
    """Recover every project that has ever had a worker and has none now, those that have left the config included."""
    configured = {project.name: project for project in config.projects} if config else {}
    configured |= {each.name: each for each in map(stand_in, list(configured.values()))}
    for name in log.history().projects.keys() | configured.keys():
        recover_if_abandoned(name, configured.get(name), log)


def recover_if_abandoned(name: str, project: Project | None, log: Log) -> None:
    if paths.lock_file(locks.of_project(name)).exists() or log.past(name).open:
        with suppress(locks.Taken), claim(name, project, log, patience=0.1):
            pass


def stand_in(project: Project) -> Project:
    """For trying a project beside its worker. Locks, worktrees, caches and the mark on processes all go by the name."""
    return structs.replace(project, name=f"{project.name} (trial)")


def recover(name: str, project: Project | None, log: Log, cause: str = "its worker ended before the verdict") -> None:
    strays.kill(paths.tag(name))
    past = log.past(name)
    repositories = _repositories([past.path, project.path if project else ""])
    for number in past.open:
        saved_edits.save(name, number)
    worktrees.sweep(repositories, name, project)
    for start in list(past.open.values()):
        row = _outcome(start, log.past(name).landing, repositories, cause + saved_edits.hint(name, start.id))
        close(log, row, records.comparisons(name, start.id))
    for repository in repositories:
        for row in log.past(name).held:
            if repository.contains(row.branch, row.commit or ""):
                log.append(rows.Resolution(project=name, id=row.id, status="keep", commit=row.commit))
        repository.release(name, but=[row.commit for row in log.past(name).held])


def close(log: Log, row: rows.Experiment, comparisons: list[records.Comparison]) -> None:
    with suppress(OSError):  # With the disk nearly full, it is the row that matters.
        records.save(row, comparisons)
    log.append(row)
    records.prune(row.project, row.id)


def _outcome(
    start: rows.Start, won: rows.Landing | None, repositories: list[Repository], cause: str
) -> rows.Experiment:
    cost = wallet.cost_after_crash(start)
    if won and won.id == start.id:
        landed = any(repository.contains(won.branch, won.commit or "") for repository in repositories)
        return rows.Experiment.of(won, cost_usd=cost, **({"status": "keep", "detail": ""} if landed else {}))
    return rows.Experiment(
        project=start.project,
        id=start.id,
        status="error",
        reason="interrupted",
        base=start.base,
        cost_usd=cost,
        detail=cause,
    )


def _repositories(folders: list[str]) -> list[Repository]:
    found = []
    for folder in filter(None, dict.fromkeys(folders)):
        with suppress(Failure):
            found.append(Repository(folder))
    return found
