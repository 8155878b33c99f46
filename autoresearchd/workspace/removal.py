"""Removing folders that a build or an agent has been at work in."""

import shutil
import stat
from contextlib import suppress
from pathlib import Path


def remove_tree(path: Path) -> None:
    """Remove a path as `rm -rf` does, even if it holds read-only folders, such as Go's module cache."""
    if path.is_symlink() or path.is_file():
        path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        _make_writable(path)
        shutil.rmtree(path, ignore_errors=True)


def _make_writable(folder: Path) -> None:
    with suppress(OSError):
        folder.chmod(stat.S_IRWXU)
        for child in folder.iterdir():
            if not child.is_symlink() and child.is_dir():
                _make_writable(child)
