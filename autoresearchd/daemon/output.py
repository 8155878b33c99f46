"""Bounding daemon.log, to which every daemon that fails to start and every worker that crashes adds its cause."""

import os
from contextlib import suppress

from autoresearchd.base import paths

_MOST_BYTES = 1024 * 1024
_KEPT_BYTES = _MOST_BYTES // 4


def trim() -> None:
    """Once the file is too large, drop all but its last lines."""
    path = paths.daemon_output()
    with suppress(OSError):
        if path.stat().st_size <= _MOST_BYTES:
            return
        # In place, not by a rename: the daemon's own output is this file, and must go on arriving in it.
        with path.open("r+b") as file:
            file.seek(-_KEPT_BYTES, os.SEEK_END)
            file.readline()  # Its start is cut off.
            last_lines = file.read()
            file.seek(0)
            file.write(last_lines)
            file.truncate()
