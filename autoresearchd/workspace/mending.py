"""Git cannot move a branch and its files at once, so a command of the user's in the same instant can tear them apart.

Each move is therefore noted first, and looked over afterwards: by its worker or, if that is killed, by the next.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from autoresearchd.state import live, locks, paths
from autoresearchd.workspace import activity
from autoresearchd.workspace.git import Git, GitError
from autoresearchd.workspace.repository import Repository

_ROUNDS = 5
_PATIENCE = 20
_FRESH_FOR = 60  # Any later, what looks torn may be the user's own doing.


class Move(msgspec.Struct, frozen=True):
    branch: str
    base: str
    commit: str
    files: list[str]  # Those in which the two differ.
    checkouts: list[str]  # Where the branch was checked out, with none of those files changed.


@contextmanager
def watched(repository: Repository, project: str, move: Move) -> Iterator[None]:
    live.write(_note(project), root=str(repository.root), time=time.time(), move=msgspec.to_builtins(move))
    try:
        yield
    finally:
        _look_over(repository, move)
        live.file(_note(project)).unlink(missing_ok=True)


def after_a_crash(repositories: list[Repository], project: str) -> None:
    note = live.read(_note(project))
    for repository in repositories:
        with suppress(msgspec.ValidationError, KeyError, TypeError):
            if note["root"] == str(repository.root) and 0 <= time.time() - note["time"] < _FRESH_FOR:
                _look_over(repository, msgspec.convert(note["move"], Move))
    live.file(_note(project)).unlink(missing_ok=True)


def changed(git: Git, files: list[str]) -> list[str]:
    listing = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *files)
    return [line[3:] for line in listing]


def _note(project: str) -> str:
    return f"landing-{paths.tag(project)}"


def _look_over(repository: Repository, move: Move) -> None:
    """A command that read the branch before it moved has either ended or is still running, so waiting misses none."""
    folders = set(map(Path, move.checkouts))
    with suppress(GitError):
        for _ in range(_ROUNDS):  # Mending can itself be overtaken.
            if activity.wait_for_commands(repository, move.branch, _PATIENCE):
                return
            folders.update(activity.checkouts_of(repository, move.branch))
            if not repository.contains(move.branch, move.commit):
                for folder in move.checkouts:
                    _leave_other_branch(Git(Path(folder)), move)
            torn = [git for git in map(Git, folders) if changed(git, move.files)]
            # A command that began a moment ago makes them look torn until it ends.
            if not torn or activity.wait_for_commands(repository, move.branch, _PATIENCE):
                return
            if not [git for git in torn if _mend(git, repository, move)]:
                return


def _leave_other_branch(git: Git, move: Move) -> None:
    git.maybe("update-ref", "-m", "autoresearchd: landed on the wrong branch", "HEAD", move.base, move.commit)


def _mend(git: Git, repository: Repository, move: Move) -> bool:
    """Bring the files into line with HEAD, if each is as on one side of the move. Returns whether to look again."""
    if not locks.wait_until(lambda: not activity.unfinished(git, repository, move.branch), 2):
        return False
    if not (files := changed(git, move.files)):
        return True
    on_disk = _snapshot(git, files)
    for compare in (("diff-tree", "-r", on_disk), ("diff-index", "--cached")):
        one, other = (
            git.fields(*compare, side, "-z", "--name-only", "--", *files) for side in (move.base, move.commit)
        )
        if set(one) & set(other):
            return False
    git.maybe("reset", on_disk, "--", *files)
    git.maybe("read-tree", "-m", "-u", on_disk, "HEAD")  # It refuses a file that has been edited since.
    return True


def _snapshot(git: Git, files: list[str]) -> str:
    """The tree of HEAD, with these files as they are on disk."""
    with tempfile.TemporaryDirectory() as folder:
        git, aside = Git(git.folder, ("-c", "core.splitIndex=false")), {"GIT_INDEX_FILE": f"{folder}/index"}
        git("read-tree", "HEAD", env=aside)
        git("update-index", "--add", "--remove", "--replace", "--", *files, env=aside)
        return git("write-tree", env=aside)
