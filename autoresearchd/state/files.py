"""Files that a reader sees whole or not at all."""

import os
from pathlib import Path

from autoresearchd.state import paths


def replace(path: Path, data: bytes, *, sync: bool = False) -> None:
    """Write a file in the state folder aside, then rename it into place."""
    aside = paths.ensure(path.parent) / f".{path.name}.{os.getpid()}"
    try:
        with aside.open("wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file or folder does."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
