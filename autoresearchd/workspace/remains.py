"""What cannot be removed of a worktree, such as a file that a container wrote as root. It is set aside."""

import os
import shlex
import uuid
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import count
from autoresearchd.workspace.removal import remove_tree

_SUFFIX = "remains"


def remove_or_set_aside(path: Path, project: str) -> None:
    """Free a path for its next use. What has to stay gets a name beside it, as a rename cannot leave its disk."""
    remove_tree(path)
    if not os.path.lexists(path):
        return
    aside = path.with_name(f"{path.name}-{uuid.uuid4().hex[:6]}-{_SUFFIX}")
    path.rename(aside)
    (paths.ensure(paths.remains_dir(project)) / aside.name).symlink_to(aside)


def of(project: str) -> list[Path]:
    """List what has been set aside for a project, and is still there."""
    links = sorted(paths.remains_dir(project).glob(f"*-{_SUFFIX}"))
    return [link.readlink() for link in links if link.exists()]


def try_again(project: str) -> None:
    """Remove what has become removable, and forget what has gone."""
    for link in paths.remains_dir(project).glob(f"*-{_SUFFIX}"):
        remove_tree(link.readlink())
        if not link.exists():
            link.unlink()


def describe(folders: list[Path]) -> str:
    command = shlex.join(["sudo", "rm", "-rf", *map(str, folders)])
    return f"{count(len(folders), 'folder')} set aside, with files that only root may remove: {command}"
