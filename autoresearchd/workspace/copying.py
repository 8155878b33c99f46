"""Copying a folder of any depth. `shutil.copytree` recurses, and fails at about five hundred levels."""

import os
import shutil
from pathlib import Path


def copy_folder(source: Path, target: Path) -> None:
    """Copy a folder with its times and rights, to a place that is free. Links stay links. Raises OSError."""
    folders = [(str(source), str(target))]
    for old, new in folders:  # The list grows meanwhile.
        os.mkdir(new)
        for entry in list(os.scandir(old)):
            copy = os.path.join(new, entry.name)
            if entry.is_dir(follow_symlinks=False):
                folders.append((entry.path, copy))
            else:
                shutil.copy2(entry, copy, follow_symlinks=False)
    for old, new in reversed(folders):  # Last, as a folder may be read-only.
        shutil.copystat(old, new)
