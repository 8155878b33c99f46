"""Walking a folder of any depth. `os.walk` and `Path.rglob` recurse, and fail at about a thousand levels."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from autoresearchd.base import system

_MOST_LEVELS = 100
_LONGEST_PATH = system.THIS.longest_path // 2  # This leaves room for the folders above.


def walk(path: Path, *, skips: Callable[[str], bool] | None = None) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a path and all below it, without following links. What is missing or unreadable is left out.

    A folder is yielded before it is read. `skips` is given the name of each folder below, and may leave it out.
    """
    top = str(path)
    pending = [top]
    while pending:
        name = pending.pop()
        try:
            status = os.lstat(name)
            is_folder = stat.S_ISDIR(status.st_mode)
            if is_folder and skips and name != top and skips(os.path.basename(name)):
                continue
            yield name, status
            if is_folder:
                pending += [os.path.join(name, child) for child in os.listdir(name)]
        except OSError:
            continue


def is_too_deep(path: str) -> bool:
    """Whether a relative path is more than most programs can cope with."""
    return path.count("/") > _MOST_LEVELS or len(os.fsencode(path)) > _LONGEST_PATH


def files(folder: Path) -> list[Path]:
    """List all below a folder that is not itself a folder, in order. Links are listed, and not followed."""
    if not os.path.isdir(folder):
        return []
    real = folder.resolve()
    found = [name for name, status in walk(real) if not stat.S_ISDIR(status.st_mode)]
    return sorted(folder / os.path.relpath(name, real) for name in found)
