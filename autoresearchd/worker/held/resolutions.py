"""The rows that say what became of a winner."""

from autoresearchd.git import candidate, merges
from autoresearchd.git.repository import Repository
from autoresearchd.log import rows
from autoresearchd.log.words import Reason, Status


def of(row: rows.Experiment, status: Status, *, reason: Reason = Reason.NONE, detail: str = "") -> rows.Resolution:
    resolution = rows.Resolution(
        project=row.project, id=row.id, status=status, commit=row.commit, reason=reason, detail=detail
    )
    if status.is_taken_back:
        resolution.change = row.change  # By this, it is recognised if it comes again.
    return resolution


def reverted(row: rows.Experiment, by_commit: str) -> rows.Resolution:
    """The winner may be too old for the fold to remember, so this repeats what the fold needs."""
    resolution = of(row, Status.REVERTED)
    resolution.commit = by_commit
    resolution.guards = row.guards
    resolution.description = row.description
    return resolution


def landed_by_user(row: rows.Experiment, commit: str | None) -> rows.Resolution:
    resolution = of(row, Status.KEEP, detail="you put it on the branch yourself")
    resolution.commit = commit
    resolution.by_user = True
    return resolution


def if_landed(repository: Repository, row: rows.Experiment) -> rows.Resolution | None:
    """The resolution of a held winner whose commit, or a copy of it, is on its branch already."""
    tip = repository.find_tip(row.branch)
    if tip is None or tip == row.base:
        return None
    if repository.is_ancestor(row.commit or "", tip):
        return of(row, Status.KEEP)
    if not repository.has(row.base):
        return None
    # A cherry-pick is another commit, but keeps our trailers.
    named = merges.among(repository, row.project, tip, "--not", row.base).on_branch.get(row.id)
    if named and _is_copy(repository, named, row):
        return landed_by_user(row, named.commit)
    return None


def _is_copy(repository: Repository, named: merges.Merge, row: rows.Experiment) -> bool:
    """The trailers alone prove nothing, as a colleague's experiment may have the same project name and id."""
    change = candidate.make(repository, named.parent, repository.tree(named.commit))
    if change and change.fingerprint == row.change:
        return True
    # Where the user had to resolve a conflict, the change differs, but the author's date and the message do not.
    ours = _date_and_message(repository, row.commit or "")
    return bool(ours) and _date_and_message(repository, named.commit).startswith(ours)


def _date_and_message(repository: Repository, commit: str) -> str:
    shown = repository.git.maybe("show", "--no-patch", "--no-show-signature", "--format=%at %B", commit)
    return (shown or "").strip()
