"""Confining commands with bubblewrap."""

from __future__ import annotations

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from autoresearchd.base.errors import Blocked

if TYPE_CHECKING:  # `status` asks whether there is a sandbox, and needs nothing that this loads.
    from autoresearchd.workspace.access import Access

TEMP = Path("/tmp")

_READ_ONLY_SYSTEM = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
_ISOLATION = ["--unshare-pid", "--unshare-ipc", "--new-session", "--die-with-parent", "--cap-drop", "ALL"]
_BWRAP = ["bwrap", *_READ_ONLY_SYSTEM, *_ISOLATION]
_GPU_PREFIXES = ("nvidia", "dri", "kfd", "dxg", "accel")


@dataclass(frozen=True)
class _Mount:
    path: Path
    arguments: list[str]


@cache
def problem() -> str | None:
    """Say why there can be no sandbox on this machine, or return None if there can."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    probe = subprocess.run([*_BWRAP, "true"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if probe.returncode == 0:
        return None
    complaint = probe.stderr.decode(errors="replace").strip()
    return f"bubblewrap does not work here ({complaint})"


def is_on(setting: bool | str) -> bool:
    """Tell whether commands are confined under the config's `sandbox`. Raises Blocked if it demands the impossible."""
    if not setting:
        return False
    if setting is True and problem():
        raise Blocked(f"`sandbox: true` is set, but {problem()}. Install bubblewrap (Linux only), or set `auto`.")
    return problem() is None


def confine(argv: list[str], access: Access, cwd: Path, mentioned: list[Path]) -> list[str]:
    """Wrap a command in bubblewrap. It gets a /tmp of its own, where only what is `mentioned` of the real one shows."""
    mounts = [_bind("--dev-bind-try", device) for device in _gpus()]
    mounts.append(_Mount(TEMP, ["--bind", str(access.temp), str(TEMP)]))
    mounts += [_bind("--ro-bind-try", entry) for entry in _entries_of_temp(mentioned)]
    mounts += [_bind("--bind-try", path) for path in access.granted]
    mounts += _nested_mounts(access)

    arguments = list(_BWRAP)
    for mount in mounts:
        arguments += mount.arguments
    return [*arguments, "--chdir", str(cwd), "--", *argv]


def _nested_mounts(access: Access) -> list[_Mount]:
    """Order the paths that may lie inside one another. A mount covers those before it, so the innermost come last."""
    mounts = [_bind("--ro-bind-try", path) for path in access.read_only]
    mounts += [_bind("--bind-try", path) for path in access.own]
    mounts += [_cover(path) for path in access.hidden + socket_folders() if os.path.exists(path)]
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


def _entries_of_temp(mentioned: list[Path]) -> list[Path]:
    """List the entries of the real /tmp that hold one of these paths, either as written or with its links resolved."""
    entries = set()
    for path in mentioned:
        for form in (os.path.normpath(path), os.path.realpath(path)):
            if form.startswith(f"{TEMP}/"):
                name = Path(form).relative_to(TEMP).parts[0]
                entries.add(TEMP / name)
    return sorted(entries)


def socket_folders() -> list[Path]:
    """List the folders of sockets whose servers run commands for whoever asks: tmux, and the user's systemd and bus."""
    tmux_parent = Path(os.environ.get("TMUX_TMPDIR") or TEMP)
    return [tmux_parent / f"tmux-{os.getuid()}", Path(f"/run/user/{os.getuid()}")]
