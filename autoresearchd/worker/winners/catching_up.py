"""Bringing the log up to date with what the user has done with git: winners that have arrived, moved or gone."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.git import compose, tears
from autoresearchd.git.arrivals import Search, Sought
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, records, rows, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Status
from autoresearchd.worker.winners import resolutions

_MOST_DROPPED = 50  # The winners that were dropped, and are still looked for.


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


def catch_up_if_idle(project: Project, log: ProjectLog) -> None:
    """For views. If a worker is running the project, that catches up at its next turn."""
    past = log.past
    if not (past.wins or past.tear) or past.path != project.path:
        return
    with suppress(Failure, OSError, locks.Taken):
        repository = Repository(project.path)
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
    examined = seen.tip if news is not None else None
    return list(_compare_with_branch(project, repository, tip, examined))


def _commits_since(repository: Repository, earlier: str, tip: str) -> list[str] | None:
    """List what the branch has gained. None if it has lost something, or if that is not known."""
    if earlier == tip:
        return []
    if not earlier or not repository.is_ancestor(earlier, tip):
        return None
    return repository.git("rev-list", tip, f"^{earlier}").split()


def _are_our_landings(news: list[str], past: Past, seen: _Seen) -> bool:
    landed = {row.commit for row in past.wins if row.status == Status.KEEP and not row.bound_for}
    return landed.issuperset(news) and len(news) == _merged(past) - seen.merged


def _compare_with_branch(
    project: Project, repository: Repository, tip: str, examined: str | None
) -> Iterator[tuple[rows.Experiment, rows.Resolution]]:
    branch = repository.final_branch(project)
    winners = _to_look_for(project.name, branch)
    if not winners:
        return
    sought = {row.id: _sought(row) for row in winners}
    search = Search(repository, project.name, tip, since=min(row.time for row in winners))
    found = search.locate(list(sought.values()), examined)
    for row in winners:
        is_logged_there = row.status == Status.KEEP and not row.bound_for
        commit = found.get(row.id)
        if commit and not (is_logged_there and commit == row.commit):
            yield row, resolutions.arrived(row, branch, commit)
        elif is_logged_there and not commit and _is_gone(repository, search, sought[row.id], tip):
            yield row, resolutions.taken_off(row, branch)


def _is_gone(repository: Repository, search: Search, winner: Sought, tip: str) -> bool:
    """Whether a winner that no commit was found for has really left the branch."""
    if search.is_reverted(winner):
        return True
    is_history_cut = (repository.common_dir / "shallow").exists() and not repository.has(winner.commit)
    return not is_history_cut and not compose.without_patch(repository, tip, winner.patch)


def _to_look_for(project: str, branch: str) -> list[rows.Experiment]:
    """The winners that should be on the branch, or may yet reach it. Without its patch, one cannot be followed."""
    experiments = reader.experiments(reader.Cursor(), project)
    for_branch = [row for row in experiments if (row.bound_for or row.branch) == branch]
    dropped = [row for row in for_branch if not row.status.is_win and (row.bound_for or row.by_user)]
    wanted = [row for row in for_branch if row.status.is_win] + dropped[-_MOST_DROPPED:]
    wanted.sort(key=lambda row: row.id)
    return [row for row in wanted if row.commit and paths.experiment_file(project, row.id, "patch").exists()]


def _sought(row: rows.Experiment) -> Sought:
    return Sought(
        id=row.id,
        commit=row.commit or "",
        files=frozenset(row.files),
        phrases=[row.account, wording.grounds(row)],
        patch=records.read(row.project, row.id, "patch"),
    )


def _end_tear_if_touched(log: ProjectLog) -> None:
    tear = log.past.tear
    if tear and tear.stamp != digests.digest(tears.stamp(Path(tear.folder), tear.files)):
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
