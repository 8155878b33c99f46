"""Turning a world into a Mac. On a real one, only launchd and the Keychain are stand-ins, being the user's own."""

import sys
from pathlib import Path

IS_REAL = sys.platform == "darwin"
LABEL = "local.autoresearchd"

_PARTS = Path(__file__).with_name("mac_parts")


class Mac:
    def __init__(self, world):
        self.world = world
        self.launchd = world.root / "launchd"  # The state of the stand-in.
        self.plist = world.home / f"Library/LaunchAgents/{LABEL}.plist"
        self.launchd.mkdir()
        world.stand_in("launchctl", f'exec {sys.executable} -I -S {_PARTS}/launchctl.py {self.launchd} "$@"')
        if not IS_REAL:
            self._imitate()

    def save_in_keychain(self, secret, service="Claude Code-credentials"):
        self.world.env["USER"] = "someone"
        question = f"find-generic-password -a someone -s {service} -w"
        self.world.stand_in("security", f"[ \"$*\" = '{question}' ] || exit 44\necho '{secret}'")

    def _imitate(self):
        self.world.env["PYTHONPATH"] = str(_PARTS)
        self.world.stand_in("sandbox-exec", f'exec {sys.executable} -I -S {_PARTS}/sandbox_exec.py "$@"')
        for name in ("T", "C"):
            (self.world.root / "folders" / name).mkdir(parents=True)
