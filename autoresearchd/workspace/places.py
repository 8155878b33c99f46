"""The folder that holds a project's worktrees."""

import re
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import disk, labels, paths
from autoresearchd.base.errors import Blocked, NoRoom
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository

INSIDE = ".worktrees"  # In the project's folder. Worktrees were once made there unasked.

_IGNORE_ALL = "*\n"
_IGNORE_OURS = f"/.gitignore\n/{labels.AGENTS_GLOB}/\n/{labels.COMMANDS_GLOB}/\n"


def parent_of(project: Project) -> Path:
    if project.worktree_dir:
        return Path(project.worktree_dir).resolve()
    return paths.outside_worktrees().resolve()


def is_worktree_name(name: str, project: str) -> bool:
    return bool(re.fullmatch(f"{labels.PATTERN}-{re.escape(paths.tag(project))}", name))


def prepare(repository: Repository, project: Project) -> Path:
    """Make the folder that holds the worktrees, and keep them out of the user's `git status`."""
    repository.require_in_place()  # The folder may be inside it.
    parent = parent_of(project)
    try:
        is_ours = not parent.exists() or parent.name == INSIDE or not project.worktree_dir
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # A copied `.env` may come to lie in it.
        if is_ours:
            _write_if_empty(parent / ".gitignore", _IGNORE_ALL)
        elif parent.is_relative_to(repository.root):
            _write_if_empty(parent / ".gitignore", _IGNORE_OURS)
    except OSError as error:
        require_room(project)
        raise Blocked(f"Cannot create {paths.shorten(parent)}: {error.strerror}. Set `worktree_dir:`.") from None
    return parent


def require_room(project: Project) -> None:
    """Raise NoRoom if a disk that the project needs is full. Ask after a failure, and before anything is removed."""
    if problem := disk.problem(paths.state_dir(), Path(project.path), paths.cache_dir(project.name)):
        raise NoRoom(f"{problem}. Make room there.") from None
    if problem := disk.problem(parent_of(project)):
        raise NoRoom(f"{problem}. Make room there, or set `worktree_dir:` to a folder on a larger disk.") from None


def leave_checkout(repository: Repository) -> None:
    """Remove `.worktrees/` from the project's folder, if it holds nothing but the ignore file that we wrote."""
    folder = repository.folder / INSIDE
    ignore_file = folder / ".gitignore"
    if folder.is_symlink() or list(folder.glob("*")) != [ignore_file]:
        return
    if repository.git.maybe("ls-files", "--", str(ignore_file)) != "":  # The user has committed it.
        return
    with suppress(OSError):
        if ignore_file.read_bytes() in (b"", _IGNORE_ALL.encode()):
            ignore_file.unlink()
            folder.rmdir()


def _write_if_empty(file: Path, text: str) -> None:
    """A full disk leaves a file that exists, and is empty."""
    if not file.exists() or file.stat().st_size == 0:
        file.write_text(text)
