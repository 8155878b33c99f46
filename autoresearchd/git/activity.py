"""Where the user has a branch checked out, and what they are doing with git."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil

from autoresearchd.base import locks, paths
from autoresearchd.git.command import Git
from autoresearchd.git.repository import Repository

_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}
# These read where a branch is, and act on that later, with no lock in between. If it has moved, some leave the files
# and the branch apart, and the others fail.
_ARRIVING = frozenset({"switch", "checkout"})  # They can bring the branch to any checkout.
TEARING = _ARRIVING | {"reset", "restore", "stash"}
_UNGUARDED = TEARING | {"commit", "merge", "rebase", "cherry-pick", "revert"}
_OPTIONS_WITH_A_VALUE = {"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}


def checkouts_of(repository: Repository, branch: str) -> list[Path]:
    return [folder for folder, lines in _checkouts(repository).items() if f"branch refs/heads/{branch}" in lines]


def changed(git: Git, files: list[str]) -> list[str]:
    listing = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *files)
    return [line[3:] for line in listing]


def in_the_way(git: Git, files: list[str]) -> list[str]:
    """What git does not track, ignored or not, where these files or their folders would go."""
    folders = {str(folder) for file in files for folder in PurePosixPath(file).parents[:-1]} - set(files)
    not_folders = [each for each in folders if (git.folder / each).is_symlink() or (git.folder / each).is_file()]
    return git.fields("ls-files", "-z", "--others", "--", *files) + not_folders


def unfinished(git: Git, repository: Repository, branch: str) -> str | None:
    """An operation that has stopped half way in this checkout, or a lock of git's."""
    git_dir = Path(git("rev-parse", "--absolute-git-dir"))
    for marker, operation in _OPERATIONS.items():
        if (git_dir / marker).exists():
            return f"{operation} is under way in {paths.shorten(git.folder)}"
    # git updates the files first and the branch last, so a lock on the branch would leave them apart.
    for lock in (git_dir / "index.lock", git_dir / "HEAD.lock", repository.common_dir / f"refs/heads/{branch}.lock"):
        if lock.exists():
            return f"{paths.shorten(lock)} exists; if no git command is running, delete it"
    return None


def wait_for_commands(
    repository: Repository, branch: str, seconds: float, verbs: frozenset[str] = _UNGUARDED
) -> str | None:
    """Wait for the git commands that a move of the branch would upset. Names one that is still running."""
    deadline = time.monotonic() + seconds
    while command := _running(repository, branch, verbs):
        if not locks.wait_until(command.has_ended, deadline - time.monotonic()) or time.monotonic() > deadline:
            doing = "writing a commit" if command.verb == "commit" else f"running `git {command.verb}`"
            return f"you are {doing} in {paths.shorten(command.folder)}"
    return None


@dataclass(frozen=True)
class _Command:
    verb: str
    folder: Path  # Git goes to the checkout's top before it reads a branch.
    process: psutil.Process

    def has_ended(self) -> bool:
        with suppress(psutil.Error):
            return not self.process.is_running() or self.process.status() == psutil.STATUS_ZOMBIE
        return True


def _running(repository: Repository, branch: str, verbs: frozenset[str]) -> _Command | None:
    commands = list(_commands(verbs))
    for folder, lines in _checkouts(repository).items() if commands else ():
        has_branch = f"branch refs/heads/{branch}" in lines
        for command in commands:
            with suppress(OSError):
                if (has_branch or command.verb in _ARRIVING) and folder.samefile(command.folder):
                    return command
    return None


def _commands(verbs: frozenset[str]) -> Iterator[_Command]:
    """Git runs what an alias stands for as a child, so that is seen too."""
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if _is_git(pid) and (verb := _verb((process := psutil.Process(pid)).cmdline()[1:])) in verbs:
                yield _Command(verb, Path(process.cwd()), process)


def _is_git(pid: int) -> bool:
    if not psutil.LINUX:
        return bool(psutil.Process(pid).name() == "git")
    with open(f"/proc/{pid}/comm", "rb", buffering=0) as name:  # Several times as quick, and a landing looks thrice.
        return name.read() == b"git\n"


def _verb(words: list[str]) -> str:
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in _OPTIONS_WITH_A_VALUE else 1 :]
    if not words or words[:2] in (["stash", "list"], ["stash", "show"]):  # They may sit in a pager all night.
        return ""
    is_about_files = {"-p", "--patch"} & set(words) or "--" in words[:-1]
    return "restore" if words[0] == "checkout" and is_about_files else words[0]


def _checkouts(repository: Repository) -> dict[Path, list[str]]:
    listing = "\n" + repository.git("worktree", "list", "--porcelain")
    blocks = [block.split("\nHEAD ", 1) for block in listing.split("\nworktree ") if "\nHEAD " in block]
    # For a submodule or a separate git folder, git lists that folder in place of the checkout.
    return {
        repository.root if Path(path) == repository.common_dir else Path(path): rest.split("\n")
        for path, rest in blocks
    }
