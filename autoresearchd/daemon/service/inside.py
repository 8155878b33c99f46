"""Being the service, as the daemon sees it."""

import os
import shutil
import socket
from contextlib import suppress
from functools import cache

import psutil

from autoresearchd.base import system
from autoresearchd.daemon.service import variables

_is_launchd_agent = False


def become_launchd_agent() -> None:
    """launchd neither tells a job that it is one, nor reads a file of variables for it."""
    global _is_launchd_agent
    _is_launchd_agent = True
    os.environ.update(variables.from_users_file())


def is_service() -> bool:
    return _is_launchd_agent or bool(_notify_address())


def notify(message: str) -> None:
    """Tell systemd something, as sd_notify(3) does."""
    if not _notify_address():
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.settimeout(1)
        channel.sendto(message.encode(), _notify_address())


def escape() -> list[str]:
    """The words to put before a command, so that what it leaves running is no part of the service. Often none."""
    if not _notify_address() or not shutil.which("systemd-run"):
        return []
    return ["systemd-run", "--user", "--scope", "--quiet", "--collect", "--description=tmux server"]


@cache
def _notify_address() -> str:
    """The socket on which systemd listens to us, or nothing if it did not start us."""
    if system.THIS.service_manager != system.ServiceManager.SYSTEMD:
        return ""
    # From the environment that we were started with. `os.environ` has lost it, so that no child speaks for us.
    address: str = psutil.Process().environ().get("NOTIFY_SOCKET", "")
    if address.startswith("@"):  # An abstract socket, whose name begins with a zero byte.
        return "\0" + address.removeprefix("@")
    return address
