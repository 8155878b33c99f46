"""Git cannot move a branch and its files at once, so a command of the user's in the same instant can tear them apart.

This writes in their checkout, so it acts only just after a move of ours, and only ever puts one side of that move in
the place of the other. In any doubt it does nothing: what is torn is untidy, and not lost.
"""

import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autoresearchd.base import locks
from autoresearchd.git import activity
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository

_ROUNDS = 3  # A repair can itself be overtaken.
_PATIENCE_SECONDS = 2
_FRESH_SECONDS = 20  # Any later, as after a sleep, what looks torn may be the user's own doing.

# The commands that compare a tree with the index, and with another tree.
_INDEX = ("diff-index", "--cached")
_TREES = ("diff-tree", "-r")


@dataclass(frozen=True)
class Move:
    """One move of a branch, from `base` to `commit`."""

    repository: Repository
    branch: str
    base: str
    commit: str
    files: list[str]  # Those in which the two differ.
    began: float = field(default_factory=time.time)

    @property
    def seconds_left(self) -> float:
        """How much longer a tear can be put down to this move."""
        return _FRESH_SECONDS - abs(time.time() - self.began)


def repair(move: Move, written: list[Path], *, broke_off: bool = False) -> None:
    """Find the checkouts that a move has left torn, and bring their files into line with their HEAD.

    `written` are the checkouts in which the move wrote files, and `broke_off` says that it failed while doing so.
    """
    folders = set(written)
    with suppress(GitError, OSError):
        for _ in range(_ROUNDS):
            # A command that read the branch before it moved has either ended or is still running, so this misses none.
            activity.wait_for_commands(move.repository, move.branch, move.seconds_left, activity.TEARING)
            folders.update(activity.checkouts_of(move.repository, move.branch))
            torn = [git for git in map(Git, folders) if activity.changed(git, move.files)]
            if not torn:
                return
            # A command that began a moment ago makes them look torn until it ends.
            if activity.wait_for_commands(move.repository, move.branch, _PATIENCE_SECONDS):
                return
            look_again = [_repair_checkout(git, move, broke_off) for git in torn]
            if not any(look_again):
                return


def _repair_checkout(git: Git, move: Move, broke_off: bool) -> bool:
    """Bring the files into line with HEAD, unless there is doubt. Returns whether to look again."""
    if not locks.wait_until(lambda: not activity.unfinished(git, move.repository, move.branch), _PATIENCE_SECONDS):
        return False
    head = git("rev-parse", "HEAD")
    files = activity.changed(git, move.files)
    if not files:
        return True
    tear = _Tear(git, files, head, on_disk=_snapshot(git, head, files))
    unstaged = tear.differing(_INDEX, tear.on_disk)
    if _holds_users_work(tear, move, broke_off) or move.seconds_left <= 0:
        return False
    if unstaged:
        git.maybe("reset", tear.on_disk, "--", *unstaged)
    git.maybe("read-tree", "-m", "-u", tear.on_disk, head)  # It refuses a file that has been edited since.
    return True


@dataclass(frozen=True)
class _Tear:
    """The files of a move that are not as in a checkout's HEAD."""

    git: Git
    files: list[str]
    head: str
    on_disk: str  # A tree.

    def differing(self, comparison: tuple[str, ...], tree: str) -> set[str]:
        """Return the files that differ in `tree`. `comparison` is a git command that lacks only its second side."""
        return set(self.git.fields(*comparison, tree, "-z", "--name-only", "--", *self.files))


def _holds_users_work(tear: _Tear, move: Move, broke_off: bool) -> bool:
    """Whether HEAD, the index or the disk has a file that is from neither side of the move."""
    head = (*_TREES, tear.head)
    disk: tuple[str, ...] = (*_TREES, tear.on_disk)
    if broke_off:  # Git deletes a file before it writes the new one, so one that is missing does not count.
        disk = (*_TREES, "--diff-filter=a", tear.on_disk)
    for comparison in (head, _INDEX, disk):
        if tear.differing(comparison, move.base) & tear.differing(comparison, move.commit):
            return True
    untracked = activity.in_the_way(tear.git, tear.files)
    return not set(untracked) <= set(move.files)


def _snapshot(git: Git, head: str, files: list[str]) -> str:
    """Write the tree of `head`, with these files as they are on disk."""
    git = Git(git.folder, ("-c", "core.splitIndex=false"))
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": f"{folder}/index"}
        git("read-tree", head, env=own_index)
        git("update-index", "--add", "--remove", "--replace", "--", *files, env=own_index)
        return git("write-tree", env=own_index)
