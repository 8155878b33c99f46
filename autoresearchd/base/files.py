"""Files that a reader sees whole or not at all."""

import os
import stat
from pathlib import Path

from autoresearchd.base import paths

_USUAL_RIGHTS = 0o666  # Less the umask, as for any new file.


def write_atomically(path: Path, data: bytes, *, sync: bool = False, rights: int = _USUAL_RIGHTS) -> None:
    """Write beside the file, and rename into its place. With `sync`, the data is on disk when this returns.

    A symbolic link is followed, and stays a link. A file that exists keeps its rights, and a new one gets `rights`.
    """
    target = path
    if path.is_symlink():
        target = Path(os.path.realpath(path))
    aside = target.with_name(f".{target.name}.{os.getpid()}")
    descriptor = os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, rights)
    try:
        with open(descriptor, "wb") as file:
            if target.exists():
                os.fchmod(descriptor, stat.S_IMODE(target.stat().st_mode))
            file.write(data)
            file.flush()
            if sync:
                _sync(descriptor)
        aside.replace(target)
    finally:
        aside.unlink(missing_ok=True)


def write_state(path: Path, data: bytes, *, sync: bool = False) -> None:
    """Write a file in the state folder, which is made if need be."""
    paths.ensure(path.parent)
    write_atomically(path, data, sync=sync)


def stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file or folder does: its inode, time and size. None if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _sync(descriptor: int) -> None:
    from autoresearchd.base import system  # The hook writes files, and syncs none.

    system.sync(descriptor)
