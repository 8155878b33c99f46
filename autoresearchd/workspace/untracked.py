"""Bringing the untracked paths that a project lists under `copy` and `link` into a worktree."""

import os
import shutil
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config.schema import Project
from autoresearchd.workspace.copying import copy_folder
from autoresearchd.workspace.worktrees import Worktree


def bring_in(project: Project, worktree: Worktree) -> None:
    """Copy and link from the user's checkout. Raises Blocked if a path is missing there, or is tracked."""
    checkout = worktree.repository.folder
    for path in project.copy:
        _prepare("copy", path, worktree)
        _copy(checkout / path, worktree.folder / path)
    for path in project.link:
        _prepare("link", path, worktree)
        (worktree.folder / path).symlink_to(checkout / path)


def _prepare(key: str, path: str, worktree: Worktree) -> None:
    """Check a path that the config lists under `key`, and make the folder that it goes into."""
    source = worktree.repository.folder / path
    if not source.exists():
        raise Blocked(f"`{key}` names {paths.shorten(source)}, which does not exist. Create it, or remove it there.")

    target = worktree.folder / path
    is_behind_tracked_link = not target.parent.resolve().is_relative_to(worktree.root)
    if os.path.lexists(target) or is_behind_tracked_link:
        raise Blocked(f"`{key}` names {one_line(path)}, which git tracks. List only untracked paths there.")
    target.parent.mkdir(parents=True, exist_ok=True)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        copy_folder(source, target)
    else:
        shutil.copy2(source, target)
