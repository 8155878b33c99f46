"""Keeping the machine from going to sleep while there is work, on mains power only."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from autoresearchd.base import environment

# Each holds for as long as its `cat` reads a pipe from the daemon, which closes however the daemon ends.
_INHIBITORS = (
    ["systemd-inhibit", "--what=idle:sleep", "--who=autoresearchd", "--why=Experiments are pending", "cat"],
    ["caffeinate", "-i", "cat"],
)
_SUPPLIES = Path("/sys/class/power_supply")
_RETRY_SECONDS = 600  # After a refusal, as in a session that may not inhibit sleep.
_POWER_SECONDS = 2  # Reading a battery can wake its controller.


class Awake:
    def __init__(self) -> None:
        self._command = next((command for command in _INHIBITORS if shutil.which(command[0])), None)
        self._inhibitor: subprocess.Popen[bytes] | None = None
        self._next_try = self._next_power_look = 0.0
        self._on_battery = False

    def keep(self, wanted: bool) -> None:
        now = time.monotonic()
        if wanted and now >= self._next_power_look:
            self._on_battery, self._next_power_look = _is_on_battery(), now + _POWER_SECONDS
        if self._inhibitor and self._inhibitor.poll() is not None:
            self.release()
            self._next_try = now + _RETRY_SECONDS
        if not wanted or self._on_battery:
            self.release()
        elif self._command and not self._inhibitor and now >= self._next_try:
            try:
                self._inhibitor = _start(self._command)
            except OSError:
                self._next_try = now + _RETRY_SECONDS

    def release(self) -> None:
        if self._inhibitor:
            with self._inhibitor as inhibitor:  # Leaving closes the pipe, and waits.
                inhibitor.kill()
            self._inhibitor = None


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    env, quiet = environment.without_keys(os.environ), subprocess.DEVNULL
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=env, start_new_session=True)


def _is_on_battery() -> bool:
    if sys.platform != "linux":
        battery = psutil.sensors_battery()
        return battery is not None and not battery.power_plugged
    # Not psutil, which takes the battery of a wireless mouse for the machine's.
    return any(
        _read(supply / "status") == "Discharging" and _read(supply / "scope") != "Device"
        for supply in _SUPPLIES.glob("*")
    )


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
