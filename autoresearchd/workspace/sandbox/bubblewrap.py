"""An `Access`, as the mounts of bubblewrap."""

import os
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.workspace import sandbox
from autoresearchd.workspace.access import Access
from autoresearchd.workspace.worktrees import Worktree

_TEMP = Path("/tmp")
_GPU_PREFIXES = ("nvidia", "dri", "kfd", "dxg", "accel")


@dataclass(frozen=True)
class _Mount:
    path: Path
    arguments: list[str]


def confine(argv: list[str], access: Access, cwd: Path, mentioned: list[Path]) -> list[str]:
    """The command gets a /tmp of its own, where only what is `mentioned` of the real one shows."""
    mounts = [_bind("--dev-bind-try", device) for device in _gpus()]
    mounts.append(_Mount(_TEMP, ["--bind", str(access.temp), str(_TEMP)]))
    mounts += [_bind("--ro-bind-try", entry) for entry in sandbox.entries_holding(mentioned, _TEMP)]
    mounts += [_bind("--bind-try", path) for path in access.granted]
    mounts += _nested_mounts(access)

    arguments = list(sandbox.BWRAP)
    for mount in mounts:
        arguments += mount.arguments
    return [*arguments, "--chdir", str(cwd), "--", *argv]


def temp_as_seen(worktree: Worktree) -> Path:
    return _TEMP


def _nested_mounts(access: Access) -> list[_Mount]:
    """Order the paths that may lie inside one another. A mount covers those before it, so the innermost come last."""
    mounts = [_bind("--ro-bind-try", path) for path in access.read_only]
    mounts += [_bind("--bind-try", path) for path in access.own]
    mounts += [_cover(path) for path in access.hidden + sandbox.socket_folders() if os.path.exists(path)]
    return sorted(mounts, key=lambda mount: len(mount.path.parts))


def _bind(flag: str, path: Path) -> _Mount:
    real = os.path.realpath(path)
    return _Mount(Path(real), [flag, real, real])


def _cover(path: Path) -> _Mount:
    """Put an empty folder or file over a path."""
    real = os.path.realpath(path)
    if os.path.isdir(real):
        return _Mount(Path(real), ["--tmpfs", real])
    return _Mount(Path(real), ["--ro-bind", "/dev/null", real])


def _gpus() -> list[Path]:
    names = sorted(os.listdir("/dev"))
    return [Path("/dev", name) for name in names if name.startswith(_GPU_PREFIXES)]
