"""What differs between Linux and macOS. Nothing else asks which system this is."""

import fcntl
import os
from contextlib import suppress
from enum import StrEnum


class Sandbox(StrEnum):
    BUBBLEWRAP = "bubblewrap"
    SEATBELT = "sandbox-exec"


class ServiceManager(StrEnum):
    SYSTEMD = "systemd"
    LAUNCHD = "launchd"


class Linux:
    sandbox = Sandbox.BUBBLEWRAP
    service_manager = ServiceManager.SYSTEMD
    sleep_inhibitor = ("systemd-inhibit", "--what=idle:sleep", "--who=autoresearchd", "--why=Experiments are pending")
    package_installer = "sudo apt install"
    keychains: str | None = None  # The folder of the system's own store of logins, if Claude Code uses one.

    has_proc = True  # The folders /proc and /sys.
    can_pin = True  # A process can be kept on one core.
    can_adopt_orphans = True
    shows_environments = True  # One process can read another's.
    claude_needs_socat = True
    profiling_needs_root = False
    has_full_sync = False

    longest_path = 4096
    refused_write = "read-only file system"  # How a program words the sandbox's refusal, in lower case.


class MacOS:
    sandbox = Sandbox.SEATBELT
    service_manager = ServiceManager.LAUNCHD
    sleep_inhibitor = ("caffeinate", "-i")
    package_installer = "brew install"
    keychains: str | None = "~/Library/Keychains"

    has_proc = False
    can_pin = False
    can_adopt_orphans = False
    shows_environments = False  # Those of Apple's own programs, such as /bin/sh, read as empty.
    claude_needs_socat = False
    profiling_needs_root = True
    has_full_sync = True  # Its fsync leaves the data in the drive's cache.

    longest_path = 1024
    refused_write = "operation not permitted"


THIS: Linux | MacOS = MacOS() if os.uname().sysname == "Darwin" else Linux()

_F_FULLFSYNC = 51


def sync(descriptor: int) -> None:
    """Put a file's data where a power cut cannot take it."""
    os.fsync(descriptor)
    if THIS.has_full_sync:
        with suppress(OSError):  # Not every file system has it.
            fcntl.fcntl(descriptor, _F_FULLFSYNC)


def usable_cores() -> int:
    if THIS.can_pin:
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def how_to_install(package: str) -> str:
    return f"`{THIS.package_installer} {package}`"
