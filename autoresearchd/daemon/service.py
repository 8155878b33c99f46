"""Being a systemd service."""

import shutil
import socket
from contextlib import suppress
from functools import cache

import psutil


def is_service() -> bool:
    return bool(_notify_address())


def notify(message: str) -> None:
    """Tell systemd something, as sd_notify(3) does."""
    if not is_service():
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.settimeout(1)
        channel.sendto(message.encode(), _notify_address())


def outside() -> list[str]:
    """The words to put before a command, so that what it leaves running is no part of the service. Often none."""
    if not is_service() or not shutil.which("systemd-run"):
        return []
    return ["systemd-run", "--user", "--scope", "--quiet", "--collect", "--description=tmux server"]


@cache
def _notify_address() -> str:
    """The socket on which systemd listens to us, or nothing if it did not start us."""
    # From the environment that we were started with. `os.environ` has lost it, so that no child speaks for us.
    address: str = psutil.Process().environ().get("NOTIFY_SOCKET", "")
    if address.startswith("@"):  # An abstract socket, whose name begins with a zero byte.
        return "\0" + address.removeprefix("@")
    return address
