"""Keeping the machine from going to sleep while there is work, on mains power only."""

import os
import subprocess
import time
from pathlib import Path

import psutil

from autoresearchd.base import environment, system

# It holds for as long as its `cat` reads a pipe from the daemon, which closes however the daemon ends.
_INHIBITOR = [*system.THIS.sleep_inhibitor, "cat"]
_SUPPLIES = Path("/sys/class/power_supply")
_RETRY_SECONDS = 600  # After a refusal, as in a session that may not inhibit sleep.
_POWER_SECONDS = 2  # Between looks at the battery, since reading it can wake its controller.


class Awake:
    """Runs at most one inhibitor: a program that holds off sleep for as long as it lives."""

    def __init__(self) -> None:
        self._inhibitor: subprocess.Popen[bytes] | None = None
        self._next_try = 0.0
        self._next_power_look = 0.0
        self._on_battery = False

    def keep(self, wanted: bool) -> None:
        """Start or end the inhibitor. Call this again and again, so that it follows the power supply."""
        if self._inhibitor and self._inhibitor.poll() is not None:  # The system has refused.
            self.release()
            self._try_later()
        if wanted and self._is_on_mains():
            self._hold()
        else:
            self.release()

    def release(self) -> None:
        if self._inhibitor:
            with self._inhibitor as inhibitor:  # Leaving closes the pipe, and waits.
                inhibitor.kill()
            self._inhibitor = None

    def _hold(self) -> None:
        if self._inhibitor or time.monotonic() < self._next_try:
            return
        try:
            self._inhibitor = _start(_INHIBITOR)
        except OSError:  # It may not be installed.
            self._try_later()

    def _try_later(self) -> None:
        self._next_try = time.monotonic() + _RETRY_SECONDS

    def _is_on_mains(self) -> bool:
        now = time.monotonic()
        if now >= self._next_power_look:
            self._on_battery = _is_on_battery()
            self._next_power_look = now + _POWER_SECONDS
        return not self._on_battery


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment.without_keys(os.environ),
        start_new_session=True,
    )


def _is_on_battery() -> bool:
    if not system.THIS.has_proc:
        battery = psutil.sensors_battery()
        return battery is not None and not battery.power_plugged
    # Not psutil, which takes the battery of a wireless mouse for the machine's.
    return any(_powers_the_machine(supply) for supply in _SUPPLIES.glob("*"))


def _powers_the_machine(supply: Path) -> bool:
    return _read(supply / "status") == "Discharging" and _read(supply / "scope") != "Device"


def _read(file: Path) -> str:
    try:
        return file.read_text().strip()
    except OSError:
        return ""
