"""Where the user has a branch checked out, and what they are doing with git."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil

from autoresearchd.base import locks, paths, system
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
_PAGED = (["stash", "list"], ["stash", "show"])  # They only read, and may sit in a pager all night.
_STATUS_PREFIX = len("XY ")


@dataclass(frozen=True)
class _Command:
    """A git command that someone is running."""

    verb: str
    folder: Path  # Git goes to the checkout's top before it reads a branch.
    process: psutil.Process

    def has_ended(self) -> bool:
        with suppress(psutil.Error):
            return not self.process.is_running() or self.process.status() == psutil.STATUS_ZOMBIE
        return True

    def runs_in(self, folder: Path) -> bool:
        with suppress(OSError):
            return folder.samefile(self.folder)
        return False

    def describe(self) -> str:
        where = paths.shorten(self.folder)
        if self.verb == "commit":
            return f"you are writing a commit in {where}"
        return f"you are running `git {self.verb}` in {where}"


def checkouts_of(repository: Repository, branch: str) -> list[Path]:
    """List the folders in which the branch is checked out."""
    return [folder for folder, current in _checkouts(repository).items() if current == branch]


def changed(git: Git, files: list[str]) -> list[str]:
    """List those of the files that are edited, staged or untracked."""
    listing = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *files)
    return [line[_STATUS_PREFIX:] for line in listing]


def in_the_way(git: Git, files: list[str]) -> list[str]:
    """List what git does not track, ignored or not, where these files or their folders would go."""
    folders = {str(folder) for file in files for folder in PurePosixPath(file).parents[:-1]}
    not_folders = [each for each in folders - set(files) if _is_file_or_link(git.folder / each)]
    return git.fields("ls-files", "-z", "--others", "--", *files) + not_folders


def unfinished(git: Git, repository: Repository, branch: str) -> str | None:
    """Describe an operation that has stopped half way in this checkout, or a lock of git's, if there is one."""
    git_dir = Path(git("rev-parse", "--absolute-git-dir"))
    for marker, operation in _OPERATIONS.items():
        if (git_dir / marker).exists():
            return f"{operation} is under way in {paths.shorten(git.folder)}"
    # git updates the files first and the branch last, so a lock on the branch would leave them apart.
    branch_lock = repository.common_dir / f"refs/heads/{branch}.lock"
    for lock in (git_dir / "index.lock", git_dir / "HEAD.lock", branch_lock):
        if lock.exists():
            return f"{paths.shorten(lock)} exists; if no git command is running, delete it"
    return None


def wait_for_commands(
    repository: Repository, branch: str, seconds: float, verbs: frozenset[str] = _UNGUARDED
) -> str | None:
    """Wait for the git commands that a move of the branch would upset. Describes one that is still running."""
    deadline = time.monotonic() + seconds
    while command := _command_at_risk(repository, branch, verbs):
        has_ended = locks.wait_until(command.has_ended, deadline - time.monotonic())
        if not has_ended or time.monotonic() > deadline:
            return command.describe()
    return None


def _command_at_risk(repository: Repository, branch: str, verbs: frozenset[str]) -> _Command | None:
    """Find a command that runs where the branch is checked out, or that may be about to check it out."""
    commands = _commands(verbs)
    if not commands:
        return None
    for folder, current in _checkouts(repository).items():
        for command in commands:
            may_use_branch = current == branch or command.verb in _ARRIVING
            if may_use_branch and command.runs_in(folder):
                return command
    return None


def _commands(verbs: frozenset[str]) -> list[_Command]:
    """List the running git commands with these verbs. Git runs what an alias stands for as a child, so that is seen."""
    commands = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if not _is_git(pid):
                continue
            process = psutil.Process(pid)
            verb = _verb(process.cmdline()[1:])
            if verb in verbs:
                commands.append(_Command(verb, Path(process.cwd()), process))
    return commands


def _is_git(pid: int) -> bool:
    if not system.THIS.has_proc:
        return bool(psutil.Process(pid).name() == "git")
    with open(f"/proc/{pid}/comm", "rb", buffering=0) as name:  # Several times as quick, and a landing looks thrice.
        return name.read() == b"git\n"


def _verb(arguments: list[str]) -> str:
    """Name what a git command does. A checkout of files, which changes no branch, counts as `restore`."""
    words = _without_options(arguments)
    if not words or words[:2] in _PAGED:
        return ""
    is_about_files = "-p" in words or "--patch" in words or "--" in words[:-1]
    if words[0] == "checkout" and is_about_files:
        return "restore"
    return words[0]


def _without_options(words: list[str]) -> list[str]:
    """Drop git's own options, which come before the verb."""
    while words and words[0].startswith("-"):
        option, *words = words
        if option in _OPTIONS_WITH_A_VALUE:
            words = words[1:]
    return words


def _checkouts(repository: Repository) -> dict[Path, str | None]:
    """Map each folder that git lists as a worktree to its branch, or to None if its HEAD is detached."""
    checkouts = {}
    with repository.worktrees_lock():
        listing = "\n" + repository.git("worktree", "list", "--porcelain")
    blocks = listing.split("\nworktree ")[1:]
    if repository.is_bare:  # Under `extensions.worktreeConfig`, git lists it first as if it were a checkout.
        blocks = blocks[1:]
    for block in blocks:
        path, has_head, attributes = block.partition("\nHEAD ")  # A path may have line breaks in it.
        if not has_head:
            continue
        folder = Path(path)
        # For a submodule or a separate git folder, git lists that folder in place of the checkout.
        if folder == repository.common_dir:
            folder = repository.root
        checkouts[folder] = _branch_in(attributes)
    return checkouts


def _branch_in(attributes: str) -> str | None:
    for line in attributes.split("\n"):
        if line.startswith("branch refs/heads/"):
            return line.removeprefix("branch refs/heads/")
    return None


def _is_file_or_link(path: Path) -> bool:
    return path.is_symlink() or path.is_file()
