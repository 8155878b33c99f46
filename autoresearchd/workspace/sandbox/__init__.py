"""Confining commands: with bubblewrap on Linux, and with sandbox-exec on macOS.

This file says whether there is a sandbox, which `status` asks, so it loads none of the others. `table.py` has the rest.
"""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from autoresearchd.base import system
from autoresearchd.base.errors import Blocked
from autoresearchd.base.system import Sandbox

_READ_ONLY_SYSTEM = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
_ISOLATION = ["--unshare-pid", "--unshare-ipc", "--new-session", "--die-with-parent", "--cap-drop", "ALL"]
BWRAP = ["bwrap", *_READ_ONLY_SYSTEM, *_ISOLATION]

_TRIALS = {
    Sandbox.BUBBLEWRAP: [*BWRAP, "true"],
    Sandbox.SEATBELT: ["sandbox-exec", "-p", "(version 1)\n(allow default)", "true"],
}


@cache
def problem() -> str | None:
    """Say why there can be no sandbox on this machine, or return None if there can."""
    name = system.THIS.sandbox
    command = _TRIALS[name]
    if not shutil.which(command[0]):
        return f"{name} is not installed"
    trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if trial.returncode == 0:
        return None
    complaint = trial.stderr.decode(errors="replace").strip()
    return f"{name} does not work here ({complaint})"


def is_on(setting: bool | str) -> bool:
    """Tell whether commands are confined under the config's `sandbox`. Raises Blocked if it demands the impossible."""
    if not setting:
        return False
    if setting is True and problem():
        from autoresearchd.workspace.sandbox import remedy

        raise Blocked(f"`sandbox: true` is set, but {problem()}. {remedy.describe()} Or set `auto`, to do without.")
    return problem() is None


def socket_folders() -> list[Path]:
    """List the folders of sockets whose servers run commands for whoever asks: tmux, and the user's systemd and bus."""
    tmux_parent = Path(os.environ.get("TMUX_TMPDIR") or "/tmp")
    return [tmux_parent / f"tmux-{os.getuid()}", Path(f"/run/user/{os.getuid()}")]


def entries_holding(mentioned: list[Path], folder: Path) -> list[Path]:
    """List the entries of a folder that hold one of these paths, either as written or with its links resolved."""
    entries = set()
    for path in mentioned:
        for form in (os.path.normpath(path), os.path.realpath(path)):
            if form.startswith(f"{folder}/"):
                name = Path(form).relative_to(folder).parts[0]
                entries.add(folder / name)
    return sorted(entries)
