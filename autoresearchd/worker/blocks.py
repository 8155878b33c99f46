"""Blocking a project that cannot run until a person changes something, and lifting the block when they have."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from autoresearchd.base.errors import Blocked, Failure, NoRoom
from autoresearchd.base.text import printable
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.baseline.sight import Blind
from autoresearchd.git.repository import Repository, folder_problem
from autoresearchd.log import rows
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.worker import recovery
from autoresearchd.workspace import places

_POLLS_BETWEEN_LOOKS = 20


@contextmanager
def on_failure(config: Config, project: Project, log: ProjectLog) -> Iterator[None]:
    """On any failure, tidy up, block the project, and raise Blocked."""
    try:
        yield
    except (Failure, OSError) as error:
        blocked = _with_cause(error, project)
        may_pass = isinstance(blocked, Blind | NoRoom)
        recovery.recover(project.name, project, log.whole, str(blocked))
        block(config, project, log, str(blocked), until=_next_look(config, log) if may_pass else None)
        raise blocked from None


def block(config: Config, project: Project, log: ProjectLog, detail: str, until: datetime | None = None) -> None:
    conditions = _conditions(config, project)
    new = rows.Block(project=project.name, detail=printable(detail), conditions=conditions, until=until)
    old = log.past.block
    if old is None or old.detail != new.detail or old.conditions != new.conditions:
        log.append(new)


def lift(log: ProjectLog) -> None:
    if log.past.block:
        log.append(rows.Block(project=log.name, detail=""))


def lift_if_changed(config: Config, project: Project, log: ProjectLog) -> None:
    old = log.past.block
    if old is None:
        return
    is_due = old.until is not None and old.until <= rows.now()
    if is_due or old.conditions != _conditions(config, project):
        recovery.recover(project.name, project, log.whole)  # A repository that was moved took our leftovers along.
        lift(log)


def _with_cause(error: Failure | OSError, project: Project) -> Blocked:
    """Anything may be the first to fail when the repository has been moved, or a disk is full."""
    if isinstance(error, Blocked):
        return error
    if problem := folder_problem(project.path):
        return Blocked(problem)
    try:
        places.require_room(project)
    except NoRoom as no_room:
        return no_room
    return Blocked(f"{error}. Mend that, and resume the project.")


def _next_look(config: Config, log: ProjectLog) -> datetime:
    """When a block that may pass is tried again. Looking takes a small part of the time, however slow the metric."""
    calibration = log.past.segment.calibration
    pair_seconds = calibration.pair_seconds if calibration else 0.0
    seconds = _POLLS_BETWEEN_LOOKS * max(config.poll_seconds, pair_seconds)
    return rows.now() + timedelta(seconds=seconds)


def _conditions(config: Config, project: Project) -> str:
    """Changes with what a person would change to lift a block: the config, or the branch."""
    return digests.digest(project, config.sandbox, config.budget, _state_of_branch(project))


def _state_of_branch(project: Project) -> str:
    """The tip, or what is wrong with the repository."""
    try:
        repository = Repository(project.path)
        own = repository.find_tip(repository.branch_of(project))
        if own and project.has_own_branch:
            return own + repository.tip(repository.users_branch(project))
        return own or repository.tip(repository.users_branch(project))
    except Failure as error:
        return printable(str(error))
