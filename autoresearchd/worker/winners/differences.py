"""Where the log's account of the winners differs from what the user's branch holds."""

from collections.abc import Iterator

from autoresearchd.base import paths
from autoresearchd.config.schema import Project
from autoresearchd.git.arrivals import Search, Sought
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, records, rows, wording
from autoresearchd.log.words import Status
from autoresearchd.worker.winners import resolutions, reverting

_MOST_DROPPED = 50  # The winners that were dropped, and are still looked for.


def between_log_and_branch(
    project: Project, repository: Repository, tip: str, examined: str | None
) -> Iterator[tuple[rows.Experiment, rows.Resolution]]:
    """Yield each winner that the log is wrong about, with the row that puts that right."""
    branch = repository.final_branch(project)
    winners = _to_look_for(project, branch)
    if not winners:
        return
    sought = {row.id: _sought(row) for row in winners}
    search = Search(repository, project.name, tip, since=min(row.time for row in winners))
    found = search.locate(list(sought.values()), examined)

    for row in winners:
        winner = sought[row.id]
        commit = found.get(row.id)
        is_logged_there = row.status == Status.KEEP and not row.bound_for
        if commit is None:
            if is_logged_there and _is_gone(repository, search, winner):
                yield row, _what_becomes_of(row, project, repository, is_reverted=search.is_reverted(winner))
        elif is_logged_there:
            if commit != row.commit:
                yield row, resolutions.arrived(row, branch, commit)
        elif not _is_reverted_on_request(row) or search.is_in_place(winner):
            yield row, resolutions.arrived(row, branch, commit)


def _is_gone(repository: Repository, search: Search, winner: Sought) -> bool:
    """Whether a winner that no commit was found for has really left the branch."""
    is_history_cut = (repository.common_dir / "shallow").exists() and not repository.has(winner.commit)
    return not is_history_cut and not search.is_in_place(winner)


def _what_becomes_of(
    gone: rows.Experiment, project: Project, repository: Repository, *, is_reverted: bool
) -> rows.Resolution:
    if is_reverted or not project.has_own_branch:
        return resolutions.taken_off(gone, gone.branch)
    commit = gone.commit if reverting.has_commit_of_its_own(repository, gone) else None
    return resolutions.back_on_ours(gone, repository.branch_of(project), commit)


def _is_reverted_on_request(row: rows.Experiment) -> bool:
    """If its change was gone already, its commit is still on the branch, and no other reverts it."""
    return row.status == Status.REVERTED and not row.by_user and not row.bound_for


def _to_look_for(project: Project, branch: str) -> list[rows.Experiment]:
    """The winners that should be on the branch, or may yet reach it. Without its patch, one cannot be followed."""

    def is_for_branch(row: rows.Experiment) -> bool:
        follows_it = bool(row.bound_for) and project.has_own_branch  # The branch may have been renamed.
        return follows_it or (row.bound_for or row.branch) == branch

    experiments = list(filter(is_for_branch, reader.experiments(reader.Cursor(), project.name)))
    dropped = [row for row in experiments if _was_dropped(row)]
    wanted = [row for row in experiments if row.status.is_win] + dropped[-_MOST_DROPPED:]
    wanted.sort(key=lambda row: row.id)
    return [row for row in wanted if paths.experiment_file(project.name, row.id, "patch").exists()]


def _was_dropped(row: rows.Experiment) -> bool:
    """Whether it has won and no longer counts. Its pull request may be merged all the same."""
    was_held_and_lost = row.status == Status.DISCARD and row.for_review
    return row.status.is_taken_back or row.is_set_aside or was_held_and_lost


def _sought(row: rows.Experiment) -> Sought:
    return Sought(
        id=row.id,
        commit=row.commit or "",
        files=frozenset(row.files),
        phrases=[row.account, wording.grounds(row)],
        patch=records.read(row.project, row.id, "patch"),
    )
