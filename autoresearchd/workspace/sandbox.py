"""Confining commands with bubblewrap."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autoresearchd.base.errors import Blocked

TEMP = Path("/tmp")

_BASE = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
_BASE += ["--unshare-pid", "--unshare-ipc", "--new-session", "--die-with-parent", "--cap-drop", "ALL"]
_GPUS = ("nvidia", "dri", "kfd", "dxg", "accel")


@dataclass(frozen=True)
class Walls:
    """What a confined command sees. All else is readable and none of it writable."""

    temp: Path  # Stands in for /tmp.
    mentioned: list[Path]  # Those of these that lie in the real /tmp stay readable.
    granted: list[Path]  # Writable, except where hidden.
    hidden: list[Path]
    readable: list[Path]  # Readable even inside what is hidden or granted.
    own: list[Path]  # Writable even there.


@cache
def problem() -> str | None:
    """Why there can be no sandbox on this machine."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    probe = subprocess.run(["bwrap", *_BASE, "true"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return (
        f"bubblewrap does not work here ({probe.stderr.decode(errors='replace').strip()})" if probe.returncode else None
    )


def is_on(setting: bool | str) -> bool:
    if setting is True and problem():
        raise Blocked(f"`sandbox: true` is set, but {problem()}. Install bubblewrap (Linux only), or set `auto`.")
    return bool(setting) and not problem()


def confine(argv: list[str], walls: Walls, cwd: Path) -> list[str]:
    gpus = [Path("/dev", name) for name in sorted(os.listdir("/dev")) if name.startswith(_GPUS)]
    mounts = [*_binds("--dev-bind-try", gpus), "--bind", str(walls.temp), str(TEMP)]
    mounts += _binds("--ro-bind-try", _entries_of_temp(walls.mentioned))
    mounts += _binds("--bind-try", walls.granted)
    for path in _outermost([*walls.hidden, *_ways_out()]):
        mounts += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    mounts += _binds("--ro-bind-try", walls.readable) + _binds("--bind-try", walls.own)
    return ["bwrap", *_BASE, *mounts, "--chdir", str(cwd), "--", *argv]


def _binds(flag: str, places: Iterable[Path]) -> list[str]:
    return [word for real in map(os.path.realpath, places) for word in (flag, real, real)]


def _entries_of_temp(mentioned: list[Path]) -> list[Path]:
    places = {form(path) for path in mentioned for form in (os.path.normpath, os.path.realpath)}
    return sorted(TEMP / name for name in {place.split("/")[2] for place in places if place.startswith(f"{TEMP}/")})


def _outermost(places: list[Path]) -> list[Path]:
    existing = {Path(os.path.realpath(place)) for place in places if os.path.exists(place)}
    return sorted(place for place in existing if not existing.intersection(place.parents))


def _ways_out() -> list[Path]:
    """Folders of sockets whose servers run commands for whoever asks: tmux, and the user's systemd and bus."""
    tmux = Path(os.environ.get("TMUX_TMPDIR") or TEMP) / f"tmux-{os.getuid()}"
    return [tmux, Path(f"/run/user/{os.getuid()}")]
