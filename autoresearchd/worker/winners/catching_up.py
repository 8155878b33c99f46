"""Bringing the log up to date with what the user has done with git: winners that have arrived, moved or gone."""

from contextlib import suppress
from pathlib import Path

import msgspec

from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Status


class _Seen(msgspec.Struct, frozen=True):
    """How things stood when the log was last known to agree with the branch."""

    tip: str = ""
    merged: int = 0  # The winners that were on it.


def catch_up(project: Project, repository: Repository, log: ProjectLog) -> list[rows.Experiment]:
    """Log what has changed, and return the winners that it concerns. The caller holds the project's lock."""
    _end_tear_if_touched(log)
    tip = repository.find_tip(repository.final_branch(project))
    if tip is None:
        return []
    changes = _changes(project, repository, log.past, tip)
    if changes:
        log.append(*(resolution for _, resolution in changes))
    _note_seen(project, log.past, tip)
    return [rows.resolved(row, resolution) for row, resolution in changes]


def catch_up_if_idle(project: Project, repository: Repository, log: ProjectLog) -> None:
    """For views. If a worker is running the project, that catches up at its next turn."""
    past = log.past
    if not (past.wins or past.tear) or past.path != project.path:
        return
    with suppress(Failure, OSError, locks.Taken):
        tip = repository.find_tip(repository.final_branch(project))
        if tip is None or locks.is_held(locks.of_project(project.name)):
            return
        # Looking may take long, and a worker that starts meanwhile must find the lock free.
        logged = past.logged
        changes = _changes(project, repository, past, tip)
        if changes or past.tear:
            with locks.hold(locks.of_project(project.name), patience=0):
                if log.past.logged != logged:
                    return
                _end_tear_if_touched(log)
                log.append(*(resolution for _, resolution in changes))
        _note_seen(project, log.past, tip)


def current_experiments(project: Project, repository: Repository, past: Past) -> list[rows.Experiment]:
    """A project's experiments as they will be once the log has caught up."""
    experiments = reader.experiments(reader.Cursor(), project.name)
    tip = repository.find_tip(repository.final_branch(project))
    if tip is None:
        return experiments
    changed = {row.id: rows.resolved(row, resolution) for row, resolution in _changes(project, repository, past, tip)}
    return [changed.get(row.id, row) for row in experiments]


def _changes(
    project: Project, repository: Repository, past: Past, tip: str
) -> list[tuple[rows.Experiment, rows.Resolution]]:
    if not past.wins:
        return []
    seen = _seen(project)
    news = _commits_since(repository, seen.tip, tip)
    if news is not None and _are_our_landings(news, past, seen):
        return []

    from autoresearchd.worker.winners import differences  # It is slow to load, and `status` seldom needs it.

    examined = seen.tip if news is not None else None
    return list(differences.between_log_and_branch(project, repository, tip, examined))


def _commits_since(repository: Repository, earlier: str, tip: str) -> list[str] | None:
    """List what the branch has gained. None if it has lost something, or if that is not known."""
    if earlier == tip:
        return []
    if not earlier or not repository.is_ancestor(earlier, tip):
        return None
    return repository.git("rev-list", tip, f"^{earlier}").split()


def _are_our_landings(news: list[str], past: Past, seen: _Seen) -> bool:
    ours = [row for row in past.wins if not (row.bound_for or row.by_user)]
    landed = {row.commit for row in ours if row.status == Status.KEEP}
    return landed.issuperset(news) and len(news) == _merged(past) - seen.merged


def _end_tear_if_touched(log: ProjectLog) -> None:
    tear = log.past.tear
    if tear is None:
        return

    from autoresearchd.git import tears  # As `differences`.

    if tear.stamp != digests.digest(tears.stamp(Path(tear.folder), tear.files)):
        log.append(rows.Tear(project=log.name))


def _merged(past: Past) -> int:
    return past.kept - len(past.on_own_branch)


def _seen(project: Project) -> _Seen:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(live.read(_live_name(project)), _Seen)
    return _Seen()


def _note_seen(project: Project, past: Past, tip: str) -> None:
    now = _Seen(tip, _merged(past))
    if now != _seen(project):
        live.write(_live_name(project), **msgspec.structs.asdict(now))


def _live_name(project: Project) -> str:
    return f"branch-{paths.tag(project.name)}"
