"""The processes and threads that descend from a command, read from /proc. psutil is too slow to ask every few ms."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from autoresearchd.base import system

_RUNNABLE = b"R"
_ENDED = (b"Z", b"X")


@dataclass
class Family:
    pids: list[int] = field(default_factory=list)
    threads: int = 0  # Those that have not ended.
    runnable: int = 0  # Those that are running, or would if a core were free.


@cache
def is_visible() -> bool:
    """Whether this system lists a process's children and the states of its threads."""
    pid = os.getpid()
    return system.THIS.has_proc and os.path.exists(f"/proc/{pid}/task/{pid}/children")


def of(pid: int) -> Family:
    family = Family(pids=[pid])
    if not system.THIS.has_proc:
        return family
    for member in family.pids:  # The list grows as children are found.
        with suppress(OSError):  # It has just ended.
            for thread in os.listdir(f"/proc/{member}/task"):
                _add_thread(family, f"/proc/{member}/task/{thread}")
    return family


def _add_thread(family: Family, folder: str) -> None:
    with suppress(OSError):
        after_name = _read(f"{folder}/stat").rpartition(b") ")[2]  # The name may hold any character.
        state = after_name[:1]
        if state not in _ENDED:
            family.threads += 1
        if state == _RUNNABLE:
            family.runnable += 1
        family.pids += map(int, _read(f"{folder}/children").split())


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()
