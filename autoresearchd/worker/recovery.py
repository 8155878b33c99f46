"""Taking charge of a project: whatever its last worker left half done is finished or undone, from the log and git."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from msgspec import structs

from autoresearchd.agents import stored_sessions
from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.edits import saved_edits, won_version
from autoresearchd.experiment.outcome import lander
from autoresearchd.gate import wallet
from autoresearchd.git import tears
from autoresearchd.git.repository import Repository
from autoresearchd.log import records, rows
from autoresearchd.log.log import Log
from autoresearchd.log.situation import State
from autoresearchd.log.words import Reason, Status
from autoresearchd.process import strays
from autoresearchd.worker.winners import own_branch, resolutions
from autoresearchd.workspace import worktrees


@contextmanager
def claim(name: str, project: Project | None, log: Log, *, patience: float | None = locks.MOMENT) -> Iterator[None]:
    """Hold a project's lock, and recover on taking it and on an untidy exit. Raises locks.Taken."""
    lock = locks.of_project(name)
    with ExitStack() as exits:
        exits.enter_context(locks.hold(lock, patience=patience))
        live.write(lock, pid=os.getpid(), state=State.WAITING, detail="putting in order what its last worker left")
        exits.enter_context(strays.after_earlier_children(name))
        recover(name, project, log)
        live.write(lock, pid=os.getpid(), state=State.IDLE, detail="")
        try:
            yield
        except BaseException:
            recover(name, project, log)
            raise


def recover_all(config: Config | None, log: Log) -> list[str]:
    """Recover every project that has ever had a worker and has none now, those that have left the config included.

    One that cannot be recovered, as on a full disk, holds up no other. Returns a sentence for each of those.
    """
    projects = []
    if config:
        projects = config.projects + [stand_in(project) for project in config.projects]
    configured = {project.name: project for project in projects}
    problems = []
    for name in log.history().projects.keys() | configured.keys():
        try:
            recover_if_abandoned(name, configured.get(name), log)
        except (Failure, OSError) as error:
            problems.append(f"{name} is put in order at the next `start`, as that failed now: {error}")
    return problems


def recover_if_abandoned(name: str, project: Project | None, log: Log) -> None:
    has_had_worker = paths.lock_file(locks.of_project(name)).exists() or log.past(name).open
    if has_had_worker:
        with suppress(locks.Taken), claim(name, project, log, patience=0.1):
            pass


def stand_in(project: Project) -> Project:
    """A project under another name, to run beside its worker. Locks, worktrees, caches and processes go by the name."""
    return structs.replace(project, name=f"{project.name} (trial)")


def recover(name: str, project: Project | None, log: Log, cause: str = "its worker ended before the verdict") -> None:
    strays.kill(paths.tag(name))
    past = log.past(name)
    repositories = _repositories(past.path, project)
    for number in past.open:
        saved_edits.save(name, number)
    worktrees.remove_all(repositories, name, project)
    for number in past.open:
        stored_sessions.forget_all(name, number)

    for start in list(past.open.values()):
        row = _closing_row(start, log.past(name).landing, repositories, cause)
        if row.status == Status.KEEP:
            _report_tear(row, repositories, log)
        if row.reason == Reason.INTERRUPTED and won_version.restore(row):
            row.detail += ". A version had won its round, and is judged again"
            row.has_won_round = True
        records.close_experiment(log, row, records.comparisons(name, start.id))
    for repository in repositories:
        _settle_winners(name, repository, log)


def _closing_row(
    start: rows.Start, won: rows.Landing | None, repositories: list[Repository], cause: str
) -> rows.Experiment:
    """The row for an experiment that was left open. If its verdict had reached the log, that stands."""
    cost_usd = wallet.cost_after_crash(start)
    if won is None or won.id != start.id:
        return rows.Experiment(
            project=start.project,
            id=start.id,
            status=Status.ERROR,
            reason=Reason.INTERRUPTED,
            base=start.base,
            mode=start.mode,
            friction=start.friction,
            exploratory=start.exploratory,
            idea=start.idea,
            review=start.review,
            repairs=start.repairs,
            retry=start.retry,
            revisits=start.revisits,
            cost_usd=cost_usd,
            detail=cause + saved_edits.hint(start.project, start.id),
        )
    if any(repository.contains(won.branch, won.commit or "") for repository in repositories):
        return rows.Experiment.of(won, cost_usd=cost_usd, status=Status.KEEP, detail="")
    return rows.Experiment.of(won, cost_usd=cost_usd)


def _settle_winners(name: str, repository: Repository, log: Log) -> None:
    own_branch.finish_move(repository, log.past(name).rebase)
    for row in list(log.past(name).held):
        if landed := resolutions.if_landed(repository, row):
            _report_tear(row, [repository], log)
            log.append(landed)
    repository.release(name, but=[row.commit for row in log.past(name).held])


def _report_tear(winner: rows.Experiment, repositories: list[Repository], log: Log) -> None:
    if winner.bound_for:  # No file was written for it.
        return
    for repository in repositories:
        if tear := tears.after_crash(repository, winner.branch, winner.base, winner.commit or ""):
            log.append(lander.row_of(winner.project, tear))


def _repositories(logged_folder: str, project: Project | None) -> list[Repository]:
    """The repository that the log names and the one that the config names, as far as they still exist."""
    folders = [logged_folder]
    if project and project.path != logged_folder:
        folders.append(project.path)
    found = []
    for folder in filter(None, folders):
        with suppress(Failure):
            found.append(Repository(folder))
    return found
