"""The rows that say what became of a winner."""

from autoresearchd.git.repository import Repository
from autoresearchd.log import records, rows
from autoresearchd.log.words import Reason, Status


def of(row: rows.Experiment, status: Status, *, reason: Reason = Reason.NONE, detail: str = "") -> rows.Resolution:
    """The winner may be too old for the fold to remember, so this repeats what the fold needs."""
    resolution = rows.Resolution(
        project=row.project,
        id=row.id,
        status=status,
        was=row.status,
        commit=row.commit,
        reason=reason,
        detail=detail,
        description=row.description,
        guards=row.guards,
    )
    if status.is_taken_back:
        resolution.change = row.change  # By this, it is recognised if it comes again.
    return resolution


def reverted(row: rows.Experiment, by_commit: str) -> rows.Resolution:
    resolution = of(row, Status.REVERTED)
    resolution.commit = by_commit
    return resolution


def rebased(row: rows.Experiment, commit: str) -> rows.Resolution:
    """We have put a winner on a new base, on our own branch."""
    resolution = of(row, Status.KEEP)
    resolution.commit = commit
    return resolution


def arrived(row: rows.Experiment, branch: str, commit: str) -> rows.Resolution:
    """The user, or their team, has brought a winner to their branch with `commit`."""
    resolution = of(row, Status.KEEP, reason=records.reason_of_win(row.project, row.id))
    resolution.branch = branch
    resolution.commit = commit
    if commit != row.commit or row.by_user or row.bound_for:
        resolution.by_user = True
        resolution.detail = f"it reached {branch} with {commit[:7]}"
    return resolution


def taken_off(row: rows.Experiment, branch: str) -> rows.Resolution:
    resolution = of(row, Status.REVERTED, detail=f"it was taken off {branch} with git")
    resolution.by_user = True
    return resolution


def back_on_ours(row: rows.Experiment, own_branch: str, commit: str | None) -> rows.Resolution:
    """The user's branch had a winner and has lost it, as when a push is refused and they reset."""
    resolution = of(row, Status.KEEP, detail=f"{row.branch} no longer has it, so it is back on {own_branch}")
    resolution.branch = own_branch
    resolution.bound_for = row.branch
    resolution.commit = commit
    resolution.by_user = True
    return resolution


def if_landed(repository: Repository, row: rows.Experiment) -> rows.Resolution | None:
    """The resolution of a held winner whose own commit is on its branch already, as after a crash."""
    if repository.contains(row.branch, row.commit or ""):
        return of(row, Status.KEEP)
    return None
