"""Filling a worktree's submodules from the user's copies, without the network."""

from pathlib import Path

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import SUBMODULE


def fill(checkout: Path, worktree: Path) -> None:
    """Clone each submodule, nested ones included. One that the user left empty stays empty."""
    for path, commit in _submodules(worktree).items():
        if not (checkout / path / ".git").exists():
            continue
        try:
            Git(worktree)("clone", "--quiet", "--shared", "--no-checkout", str(checkout / path), str(worktree / path))
            Git(worktree / path)("checkout", "--quiet", "--detach", commit)
        except GitError as error:
            next_step = "Run `git submodule update --recursive` in your checkout."
            raise Blocked(f"Cannot fill the submodule {one_line(path)}: {error}. {next_step}") from None
        fill(checkout / path, worktree / path)


def _submodules(worktree: Path) -> dict[str, str]:
    """Map the path of each submodule to its commit."""
    if not (worktree / ".gitmodules").exists():
        return {}
    commits = {}
    for line in Git(worktree).fields("ls-files", "-z", "--stage"):
        about, path = line.split("\t", 1)
        mode, commit, _stage = about.split()
        if mode == SUBMODULE:
            commits[path] = commit
    return commits
