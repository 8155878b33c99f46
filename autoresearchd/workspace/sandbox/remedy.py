"""What the user can do when there is no sandbox."""

import os
import shutil
from pathlib import Path

from autoresearchd.base import system
from autoresearchd.base.system import Sandbox

_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")  # Ubuntu 24.04 turns it on.
_APPARMOR_FILE = "/etc/apparmor.d/bwrap"


def describe() -> str:
    if system.THIS.sandbox == Sandbox.SEATBELT:
        return "It comes with macOS, in /usr/bin. It cannot run inside another sandbox, so start from a plain terminal."
    program = shutil.which("bwrap")
    if not program:
        return f"Install bubblewrap: {system.how_to_install('bubblewrap')}."
    if _does_apparmor_restrict():
        return f"AppArmor denies it user namespaces. Allow them with `{_apparmor_step(program)}`."
    return "Allow it user namespaces."


def _apparmor_step(program: str) -> str:
    profile = f"abi <abi/4.0>, profile bwrap {os.path.realpath(program)} flags=(unconfined) {{ userns, }}"
    return f"echo '{profile}' | sudo tee {_APPARMOR_FILE} && sudo apparmor_parser -r {_APPARMOR_FILE}"


def _does_apparmor_restrict() -> bool:
    try:
        return _APPARMOR_SWITCH.read_text().strip() == "1"
    except OSError:
        return False
