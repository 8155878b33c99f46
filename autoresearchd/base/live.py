"""What is going on now, in small JSON files. Deleting them loses nothing."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearchd.base import files, locks, paths


def file(name: str) -> Path:
    return paths.live_dir() / f"{name}.json"


def write(name: str, **fields: object) -> bool:
    """Returns whether it was written. A full disk must not stop work that is only being reported on."""
    data = json.dumps(fields).encode()
    try:
        files.write_state(file(name), data)
    except OSError:
        return _overwrite(file(name), data)
    return True


def read(name: str) -> dict[str, Any]:
    """The fields of a live file. There are none if it is missing or damaged."""
    try:
        fields = json.loads(file(name).read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(fields, dict):
        return {}
    return fields


def of_holder(lock: str) -> dict[str, Any] | None:
    """What the holder of a lock says of itself, in the live file of the same name. None if nobody holds it."""
    if not locks.is_held(lock):
        return None
    return read(lock)


def _overwrite(path: Path, data: bytes) -> bool:
    """This takes no new block or inode. If even that fails, the file goes, as it says what is no longer true."""
    try:
        with path.open("r+b") as old:
            old.write(data)
            old.truncate()
    except OSError:
        with suppress(OSError):
            path.unlink()
        return False
    return True
