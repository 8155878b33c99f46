"""Saving what a person has edited in a worktree, before it is removed. Unlike a candidate, this leaves nothing out."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from autoresearchd.base import paths, signals
from autoresearchd.base.errors import Failure
from autoresearchd.base.tree import is_too_deep
from autoresearchd.experiment.edits import patches
from autoresearchd.git import candidate
from autoresearchd.git.repository import Repository
from autoresearchd.log import records
from autoresearchd.workspace.scope.path_rules import is_within
from autoresearchd.workspace.worktrees import Worktree, outermost_of

# The suffixes of an experiment's files.
_MARK = "worktree"
_PATCH = "edits.patch"
_FOLDER = "edits"

_MOST_FILES = 2000
_MOST_BYTES = 16 * 1024 * 1024


class _Mark(NamedTuple):
    """Tells recovery where the edits are. It is stored as a JSON list, in this order."""

    project_folder: str
    commit: str
    root: str
    scratch: str
    provided: list[str]


@contextmanager
def saving(name: str, number: int, worktree: Worktree, provided: list[str]) -> Iterator[None]:
    """Save the edits on the way out. If this process is killed, recovery does. New `provided` paths are no edits."""
    mark = _Mark(str(worktree.repository.folder), worktree.commit, str(worktree.root), str(worktree.scratch), provided)
    records.write(name, number, _MARK, json.dumps(mark).encode(), sync=True)
    try:
        yield
    finally:
        with signals.deferred():
            save(name, number)


def save(name: str, number: int) -> None:
    """Save an experiment's edits as a patch, if it is marked. Failing that, its worktree is moved aside."""
    stored = records.read(name, number, _MARK)
    if not stored:
        return
    mark = _Mark(*json.loads(stored))
    if os.path.isdir(mark.root) and not _save_patch(name, number, mark):
        _move_aside(name, number, Path(mark.root))
    records.remove(name, number, _MARK)


def find(name: str, number: int) -> Path | None:
    for suffix in (_PATCH, _FOLDER):
        path = paths.experiment_file(name, number, suffix)
        if path.exists():
            return path.resolve()
    return None


def hint(name: str, number: int) -> str:
    """Words to end a row's detail with, if the experiment has saved edits."""
    path = find(name, number)
    if not path:
        return ""
    return f"; its edits are saved in {paths.shorten(path)}"


def _save_patch(name: str, number: int, mark: _Mark) -> bool:
    try:
        repository = Repository(mark.project_folder)
        worktree = Worktree(repository, mark.commit, Path(mark.root), Path(mark.scratch))
        changes = worktree.changes()
        edited = [path for path, is_new in changes.items() if not (is_new and is_within(path, mark.provided))]
        if any(map(is_too_deep, edited)):
            return False
        if not _fit_in_a_patch([worktree.root / repository.from_root(path) for path in edited]):
            return False
        if edits := candidate.make(repository, mark.commit, worktree.tree_with(edited)):
            records.write(name, number, _PATCH, patches.without_keys(edits.patch), sync=True)
    except (Failure, OSError):
        return False
    return True


def _fit_in_a_patch(files: list[Path]) -> bool:
    # Of a repository inside the worktree, git would record only the name of its commit.
    if any(os.path.exists(file / ".git") for file in files):
        return False
    size = sum(file.lstat().st_size for file in files if os.path.lexists(file))
    return len(files) <= _MOST_FILES and size <= _MOST_BYTES


def _move_aside(name: str, number: int, root: Path) -> None:
    """Rename a worktree, so that the clean-up of ours leaves it alone."""
    aside = root.rename(outermost_of(root).with_name(f"{root.name}-edits"))
    with suppress(OSError):  # The disk may be full.
        paths.experiment_file(name, number, _FOLDER).symlink_to(aside)
