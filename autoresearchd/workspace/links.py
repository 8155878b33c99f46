"""Noticing writes to linked paths, where no sandbox prevents them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import tree

Stamps = dict[str, tuple[int, int]]  # For each file, when it last changed and its size.


def stamps(linked: list[Path]) -> Stamps:
    """Take a stamp of every file in or below these paths, for `changed` to compare."""
    found = {}
    for path in linked:
        for file in _files(path):
            with suppress(OSError):
                status = os.stat(file)
                found[file] = (status.st_ctime_ns, status.st_size)
    return found


def changed(before: Stamps, after: Stamps) -> list[str]:
    """List the files that were written, added or removed between two sets of stamps."""
    files = before.keys() | after.keys()
    return sorted(file for file in files if before.get(file) != after.get(file))


def _files(path: Path) -> Iterator[str]:
    if not path.is_dir():
        yield str(path)
        return
    for name, _ in tree.walk(path.resolve(), skips=_is_cache):
        if not os.path.isdir(name):
            yield name


def _is_cache(folder_name: str) -> bool:
    """Tell whether tools keep their caches in such a folder, so that a write there means nothing."""
    return folder_name.startswith(".") or folder_name == "__pycache__"
