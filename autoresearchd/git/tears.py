"""Git cannot move a branch and its files at once, so a command of the user's in the same instant can tear them apart.

A tear is untidy, and loses nothing. It is found and described here, and mending it is left to the user.
"""

import os
import shlex
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.base.text import listing
from autoresearchd.git import activity
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository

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

    @classmethod
    def of(cls, repository: Repository, branch: str, base: str, commit: str) -> "Move":
        """Describe the move of a branch from `base` to `commit`.

        `base` is empty for a branch that does not exist yet.
        """
        files = repository.git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", base or commit, commit)
        return cls(repository, branch, base, commit, files)

    @property
    def seconds_left(self) -> float:
        """How much longer a tear can be put down to this move."""
        return _FRESH_SECONDS - abs(time.time() - self.began)


@dataclass(frozen=True)
class Tear:
    """What a move has left wrong in a checkout, and the command that puts it right."""

    folder: Path
    files: list[str]
    detail: str
    command: str


def after_move(move: Move, written: list[Path]) -> Tear | None:
    """Find a checkout that a move has left torn. `written` are those in which the move wrote files."""
    with suppress(GitError, OSError):
        # A command that read the branch before it moved has either ended or is still running, so this misses none.
        activity.wait_for_commands(move.repository, move.branch, move.seconds_left, activity.TEARING)
        for folder in {*written, *activity.checkouts_of(move.repository, move.branch)}:
            if torn := _torn_files(Git(folder), move):
                return _with_wrong_files(folder, torn, "A git command of yours ran in the same instant as a landing")
    return None


def after_crash(repository: Repository, branch: str, base: str, commit: str) -> Tear | None:
    """Find what a worker that died just after a move had no time to look for."""
    with suppress(GitError, OSError):
        move = Move.of(repository, branch, base, commit)
        for folder in {repository.root, *activity.checkouts_of(repository, branch)}:
            if torn := _torn_files(Git(folder), move):
                return _with_wrong_files(folder, torn, "A worker died during a landing")
    return None


def after_breaking_off(move: Move, folder: Path) -> Tear | None:
    """Describe what a merge that failed half way has left, if it left anything."""
    git = Git(folder)
    left = [path for path in activity.changed(git, move.files) if _is_left_by_git(git, move, path)]
    if not left:
        return None
    return _with_wrong_files(folder, left, "Git broke off in the middle of a landing")


def on_other_branch(move: Move, folder: Path) -> Tear | None:
    """Describe a merge that moved the branch to which the user had just switched, if it did."""
    git = Git(folder)
    if git("rev-parse", "HEAD") != move.commit:
        return None
    other = git("branch", "--show-current") or "a detached HEAD"
    detail = (
        f"You switched to {other} in {paths.shorten(folder)} in the same instant as a landing, "
        "so it has the winner's commit too. If you do not want it there, take it off"
    )
    return Tear(folder, move.files, detail, _command(folder, "reset", "--keep", move.base))


def stamp(folder: Path, torn: list[str]) -> str:
    """A value that changes once the user has touched a tear. Its command is then no longer safe to run."""
    git = Git(folder)
    changes = git.maybe("status", "--porcelain=v2", "--untracked-files=all", "--", *torn)
    head = git.maybe("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")  # If no file is wrong, that is.
    return repr([changes or head, [files.stamp(folder / path) for path in torn]])


def _is_left_by_git(git: Git, move: Move, path: str) -> bool:
    """Whether a file is deleted, or holds all or the start of the winner's. Else the user has just saved it."""
    file = git.folder / path
    if file.is_symlink() or not file.is_file():
        return path in move.files
    blob = git.maybe("rev-parse", "--verify", "-q", f"{move.commit}:{path}")
    if blob is None:
        return False
    return git.maybe("hash-object", "--", path) == blob or move.repository.content(blob).startswith(file.read_bytes())


def _torn_files(git: Git, move: Move) -> list[str]:
    """List the files that show as changed, though they hold nothing but one side of the move."""
    if not activity.changed(git, move.files):
        return []
    # A command that began a moment ago makes them look torn until it ends.
    activity.wait_for_commands(move.repository, move.branch, _PATIENCE_SECONDS)
    changed = activity.changed(git, move.files)
    if not changed or move.seconds_left <= 0:
        return []
    on_disk = _snapshot(git, changed)
    theirs = set(activity.in_the_way(git, changed)).difference(move.files)
    for comparison in ((*_TREES, "HEAD"), _INDEX, (*_TREES, on_disk)):
        theirs |= _differing(git, comparison, move.base) & _differing(git, comparison, move.commit)
    return [path for path in changed if path in move.files and not _would_erase(path, theirs)]


def _would_erase(path: str, theirs: set[str]) -> bool:
    """Whether restoring a path would erase one of the user's files: that one, one below it, or one above it."""
    return any(Path(path).is_relative_to(other) or Path(other).is_relative_to(path) for other in theirs)


def _differing(git: Git, comparison: tuple[str, ...], tree: str) -> set[str]:
    """Return the files that differ in `tree`. `comparison` is a git command that lacks only its second side."""
    return set(git.fields(*comparison, tree, "-z", "--name-only", "--"))


def _snapshot(git: Git, changed: list[str]) -> str:
    """Write the tree of HEAD, with these files as they are on disk."""
    git = Git(git.folder, ("-c", "core.splitIndex=false"))
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": f"{folder}/index"}
        git("read-tree", "HEAD", env=own_index)
        git("update-index", "--add", "--remove", "--replace", "--", *changed, env=own_index)
        return git("write-tree", env=own_index)


def _with_wrong_files(folder: Path, torn: list[str], cause: str) -> Tear:
    torn = sorted(set(torn))
    detail = f"{cause}, so {paths.shorten(folder)} shows changes to {listing(torn)} that may not be yours"
    outermost = [path for path in torn if set(map(str, Path(path).parents)).isdisjoint(torn)]  # Git refuses both.
    command = _command(folder, "restore", "--staged", "--worktree", "--", *outermost)
    untracked = [path for path in activity.in_the_way(Git(folder), torn) if path in torn]
    if untracked:  # `restore` knows only what is staged or committed.
        command = f"{_command(folder, 'add', '--force', '--', *untracked)} && {command}"
    return Tear(folder, torn, detail, command)


def _command(folder: Path, *arguments: str) -> str:
    return shlex.join(["git", "--literal-pathspecs", "-C", os.fspath(folder), *arguments])
