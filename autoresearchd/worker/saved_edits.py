"""Saving what a person has edited in a worktree, before it is removed. Unlike a candidate, this leaves nothing out."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autoresearchd.base import environment, paths, signals
from autoresearchd.base.errors import Failure
from autoresearchd.git import candidate
from autoresearchd.git.repository import Repository
from autoresearchd.log import records
from autoresearchd.workspace.path_rules import is_within
from autoresearchd.workspace.worktrees import Worktree

_MARK, _PATCH, _FOLDER = "worktree", "edits.patch", "edits"
_MOST_FILES, _MOST_BYTES = 2000, 16 * 1024 * 1024


@contextmanager
def keeping(name: str, number: int, place: Worktree, provided: list[str]) -> Iterator[None]:
    """Save on the way out. If this process is killed, the mark tells recovery to. `provided` paths are no edits."""
    about = [str(place.repository.folder), place.commit, str(place.root), str(place.scratch), provided]
    records.write(name, number, _MARK, json.dumps(about).encode(), sync=True)
    try:
        yield
    finally:
        with signals.deferred():
            save(name, number)


def save(name: str, number: int) -> None:
    """As a patch. Where that cannot be done, the worktree itself is moved out of the sweep's way."""
    if not (mark := records.read(name, number, _MARK)):
        return
    folder, commit, root, scratch, provided = json.loads(mark)
    is_saved = not os.path.isdir(root)
    with suppress(Failure, OSError):
        place = Worktree(Repository(folder), commit, Path(root), Path(scratch))
        is_saved = is_saved or _save_patch(name, number, place, provided)
    if not is_saved:
        _set_aside(name, number, Path(root))
    paths.experiment_file(name, number, _MARK).unlink()


def saved(name: str, number: int) -> Path | None:
    found = (paths.experiment_file(name, number, suffix) for suffix in (_PATCH, _FOLDER))
    return next((path.resolve() for path in found if path.exists()), None)


def hint(name: str, number: int) -> str:
    """To end a row's detail with."""
    return f"; its edits are saved in {paths.shorten(path)}" if (path := saved(name, number)) else ""


def _save_patch(name: str, number: int, place: Worktree, provided: list[str]) -> bool:
    changed = [path for path, new in place.changes().items() if not (new and is_within(path, provided))]
    if not _fits_a_patch([place.root / place.repository.from_root(path) for path in changed]):
        return False
    if edits := candidate.make(place.repository, place.commit, place.tree_with(changed)):
        patch = edits.patch
        for key in environment.key_values(os.environ):
            patch = patch.replace(key, b"[key]")
        records.write(name, number, _PATCH, patch, sync=True)
    return True


def _fits_a_patch(files: list[Path]) -> bool:
    """A repository inside the worktree does not: git would record only its commit's name."""
    size = sum(file.lstat().st_size for file in files if os.path.lexists(file))
    return len(files) <= _MOST_FILES and size <= _MOST_BYTES and not any(os.path.exists(f"{f}/.git") for f in files)


def _set_aside(name: str, number: int, root: Path) -> None:
    aside = root.rename(root.with_name(f"{root.name}-edits"))
    with suppress(OSError):  # The disk may be full.
        paths.experiment_file(name, number, _FOLDER).symlink_to(aside)
