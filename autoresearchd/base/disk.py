"""Telling whether a disk is full."""

import os
from pathlib import Path

from autoresearchd.base import paths

_FEWEST_BYTES = 64 * 1024
_FEWEST_INODES = 4


def problem(*folders: Path) -> str | None:
    """Say which of these folders has no room left, if any. One that is missing counts as the folder above it."""
    for folder in folders:
        if lack := _lack(folder):
            return f"The disk that holds {paths.shorten(folder)} is {lack}"
    return None


def _lack(folder: Path) -> str | None:
    existing = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    room = os.statvfs(existing)
    if room.f_blocks and room.f_bavail * room.f_frsize < _FEWEST_BYTES:
        return "full"
    if room.f_files and room.f_favail < _FEWEST_INODES:  # btrfs has no limit, and reports none.
        return "out of inodes"
    return None
