"""Where the user has a branch checked out, and what they are doing with git."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autoresearchd.state import locks, paths
from autoresearchd.workspace.git import Git
from autoresearchd.workspace.repository import Repository

_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}
# These read where a branch is, and act on that later, with no lock in between. Two can bring it to another checkout.
_ARRIVING = {"switch", "checkout"}
_UNGUARDED = _ARRIVING | {"commit", "reset", "restore", "stash", "merge", "rebase", "cherry-pick", "revert"}
_OPTIONS_WITH_A_VALUE = {"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}


def checkouts_of(repository: Repository, branch: str) -> list[Path]:
    return [folder for folder, lines in _checkouts(repository).items() if f"branch refs/heads/{branch}" in lines]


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


def wait_for_commands(repository: Repository, branch: str, seconds: float) -> str | None:
    """Wait for the git commands that a move of the branch would upset. Names one that is still running."""
    if locks.wait_until(lambda: not _running(repository, branch), seconds):
        return None
    return _running(repository, branch)


def _running(repository: Repository, branch: str) -> str | None:
    commands = list(_commands())
    for folder, lines in _checkouts(repository).items() if commands else ():
        upset = _UNGUARDED if f"branch refs/heads/{branch}" in lines else _ARRIVING
        for verb, where in commands:
            with suppress(OSError):
                if verb in upset and folder.samefile(where):
                    doing = "writing a commit" if verb == "commit" else f"running `git {verb}`"
                    return f"you are {doing} in {paths.shorten(folder)}"
    return None


def _commands() -> Iterator[tuple[str, str]]:
    """With their folders. Git goes to the checkout's top before it reads a branch, and runs an alias as a child."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.name() == "git" and (verb := _verb(process.cmdline()[1:])) in _UNGUARDED:
                yield verb, process.cwd()


def _verb(words: list[str]) -> str:
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in _OPTIONS_WITH_A_VALUE else 1 :]
    only_reads = words[:2] in (["stash", "list"], ["stash", "show"])  # It may sit in a pager all night.
    return "" if only_reads or not words else words[0]


def _checkouts(repository: Repository) -> dict[Path, list[str]]:
    listing = "\n" + repository.git("worktree", "list", "--porcelain")
    blocks = [block.split("\nHEAD ", 1) for block in listing.split("\nworktree ") if "\nHEAD " in block]
    # For a submodule or a separate git folder, git lists that folder in place of the checkout.
    return {
        repository.root if Path(path) == repository.common_dir else Path(path): rest.split("\n")
        for path, rest in blocks
    }
