"""Removing folders that a build or an agent has been at work in."""

import os
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import tree
from autoresearchd.process import strays


def remove_tree(path: Path) -> None:
    """Remove all that can be removed of a path, however deep, even read-only folders such as Go's module cache."""
    if os.path.islink(path) or os.path.isfile(path):
        path.unlink()
        return
    _remove(path)
    if os.path.exists(path):
        _make_writable(path)
        _remove(path)


def _remove(path: Path) -> None:
    """Unlike `shutil.rmtree`, `rm` has no limit on depth. If we are killed, recovery waits for it."""
    if not os.path.exists(path):
        return
    subprocess.run(
        ["rm", "-rf", "--", path],
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=strays.inherited_locks,
        check=False,
    )


def _make_writable(folder: Path) -> None:
    for name, status in tree.walk(folder):
        if stat.S_ISDIR(status.st_mode):
            with suppress(OSError):
                os.chmod(name, stat.S_IRWXU)
