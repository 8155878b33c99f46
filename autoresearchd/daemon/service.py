"""Being a systemd service."""

import shutil
import socket
from contextlib import suppress
from functools import cache

import psutil


def is_service() -> bool:
    return bool(_address())


def notify(message: str) -> None:
    """Tell systemd something, as sd_notify(3) does."""
    if address := _address():
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.settimeout(1)
            channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


def outside() -> list[str]:
    """Words to put before a command, so that what it leaves running is no part of the service. Often none."""
    if not is_service() or not shutil.which("systemd-run"):
        return []
    return ["systemd-run", "--user", "--scope", "--quiet", "--collect", "--description=tmux server"]


@cache
def _address() -> str:
    """From the environment we were started with. `os.environ` has lost it, so that no child speaks for us."""
    return psutil.Process().environ().get("NOTIFY_SOCKET", "")
