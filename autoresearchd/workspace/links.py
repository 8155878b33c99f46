"""Noticing writes to linked paths, where no sandbox prevents them."""

import os
from contextlib import suppress
from pathlib import Path

Stamps = dict[str, tuple[int, int]]


def stamps(linked: list[Path]) -> Stamps:
    """Hidden folders and `__pycache__` are passed over: tools keep their caches there."""
    files = [str(path) for path in linked if not path.is_dir()]
    for top in linked:
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if not name.startswith(".") and name != "__pycache__"]
            files += [os.path.join(folder, name) for name in names]
    found = {}
    for file in files:
        with suppress(OSError):
            stat = os.stat(file)
            found[file] = stat.st_ctime_ns, stat.st_size
    return found


def changed(before: Stamps, after: Stamps) -> list[str]:
    return sorted({file for file, _ in before.items() ^ after.items()})
