"""Claude Code refuses every edit below a folder called `.claude`, and still reports success."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.config.schema import Project
from autoresearchd.workspace import places
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.worktrees import Worktree

_REFUSED = ".claude"
_ALIAS = "dot-claude"


def require_worktrees_elsewhere(project: Project) -> None:
    parent = places.parent_of(project)
    if _REFUSED in parent.parts:
        raise Blocked(
            f"Claude Code would refuse every edit in {paths.shorten(parent)}, as it is below a folder called "
            f"{_REFUSED}. Set `worktree_dir:` to a folder that is not."
        )


@contextmanager
def renamed(worktree: Worktree) -> Iterator[Worktree]:
    """Give another name, for a while, to each such folder between a worktree's root and the project's folder."""
    folder = worktree.root
    with ExitStack() as exits:
        for name in worktree.folder.relative_to(worktree.root).parts:
            folder /= name
            if name == _REFUSED and _is_real_folder(folder):
                folder = exits.enter_context(_under_alias(folder))
        yield replace(worktree, moved_folder=folder)


@contextmanager
def _under_alias(folder: Path) -> Iterator[Path]:
    alias = folder.rename(folder.with_name(_ALIAS))
    folder.symlink_to(_ALIAS)  # The project's commands may use the true name.
    try:
        yield alias
    finally:
        if _is_real_folder(alias):
            remove_tree(folder)
            alias.rename(folder)


def _is_real_folder(path: Path) -> bool:
    """What lies behind a link may be the user's own."""
    return path.is_dir() and Path(os.path.realpath(path)) == path
