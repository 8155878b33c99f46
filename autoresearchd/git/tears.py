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

_ROUNDS, _MOMENT = 3, 2
_FRESH_FOR = 20  # Any later, as after a sleep, what looks torn may be the user's own doing.


@dataclass(frozen=True)
class Move:
    repository: Repository
    branch: str
    base: str
    commit: str
    files: list[str]  # Those in which the two differ.
    began: float = field(default_factory=time.time)

    @property
    def seconds_left(self) -> float:
        return _FRESH_FOR - abs(time.time() - self.began)


def look_over(move: Move, written: list[Path], *, broke_off: bool = False) -> None:
    """A command that read the branch before it moved has either ended or is still running, so waiting misses none."""
    repository, branch, folders = move.repository, move.branch, set(written)
    with suppress(GitError, OSError):
        for _ in range(_ROUNDS):  # Mending can itself be overtaken.
            activity.wait_for_commands(repository, branch, move.seconds_left, activity.TEARING)
            folders.update(activity.checkouts_of(repository, branch))
            torn = [git for git in map(Git, folders) if activity.changed(git, move.files)]
            # A command that began a moment ago makes them look torn until it ends.
            if not torn or activity.wait_for_commands(repository, branch, _MOMENT):
                return
            if not [git for git in torn if _mend(git, move, broke_off)]:
                return


def _mend(git: Git, move: Move, broke_off: bool) -> bool:
    """Bring the files into line with HEAD. Returns whether to look again."""
    if not locks.wait_until(lambda: not activity.unfinished(git, move.repository, move.branch), _MOMENT):
        return False
    head = git("rev-parse", "HEAD")
    if not (files := activity.changed(git, move.files)):
        return True
    on_disk = _snapshot(git, head, files)

    def differing(side: str, *compare: str) -> set[str]:
        return set(git.fields(*compare, side, "-z", "--name-only", "--", *files))

    staged = ("diff-index", "--cached")
    apart = differing(on_disk, *staged)
    present = ("--diff-filter=a",) * broke_off  # Git deletes a file before it writes the new one.
    for compare in (("diff-tree", "-r", head), staged, ("diff-tree", "-r", *present, on_disk)):
        if differing(move.base, *compare) & differing(move.commit, *compare):
            return False
    if set(activity.in_the_way(git, files)) - set(move.files) or move.seconds_left <= 0:
        return False
    if apart:
        git.maybe("reset", on_disk, "--", *apart)
    git.maybe("read-tree", "-m", "-u", on_disk, head)  # It refuses a file that has been edited since.
    return True


def _snapshot(git: Git, head: str, files: list[str]) -> str:
    """The tree of `head`, with these files as they are on disk."""
    with tempfile.TemporaryDirectory() as folder:
        git, aside = Git(git.folder, ("-c", "core.splitIndex=false")), {"GIT_INDEX_FILE": f"{folder}/index"}
        git("read-tree", head, env=aside)
        git("update-index", "--add", "--remove", "--replace", "--", *files, env=aside)
        return git("write-tree", env=aside)
