"""Processes that a project's dead worker left behind."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from autoresearchd.base import environment, locks, paths, system

if TYPE_CHECKING:
    import psutil

# High, so that no script takes it for something else, and below the 256 that macOS allows.
MARK_DESCRIPTOR = 199

_SECONDS_TO_FINISH = 120
_SECONDS_TO_DIE = 5
_CLOCK_SLACK_SECONDS = 5

# Descriptors that every git process and warden inherits. The lock behind them is free once the last has ended.
inherited_locks: list[int] = []


@contextmanager
def after_earlier_children(project: str) -> Iterator[None]:
    """Wait for what an earlier holder of the project left running, such as a landing, and let the next do the same."""
    lock = f"children-{paths.tag(project)}"
    with ExitStack() as stack:
        with suppress(locks.Taken):  # Some helper of git's kept the descriptor. It does no work of ours.
            descriptor = stack.enter_context(locks.hold(lock, patience=_SECONDS_TO_FINISH))
            inherited_locks.append(descriptor)
            stack.callback(inherited_locks.remove, descriptor)
        yield


def mark_file(owner: str | None) -> Path | None:
    """Where environments cannot be read, a project's commands are known by having this file open."""
    if owner is None or system.THIS.shows_environments:
        return None
    return paths.lock_file(f"mark-{owner}").resolve()


def kill(owner: str, since: float = 0) -> None:
    """Kill every process that carries a project's mark, and its descendants. This catches what a warden could not.

    To look at a process is slow, so those that began before the time `since` are passed over.
    """
    locks.wait_until(lambda: _kill_marked(owner, since - _CLOCK_SLACK_SECONDS) == 0, _SECONDS_TO_DIE)


def _kill_marked(owner: str, since: float) -> int:
    """Kill the marked processes that exist now, and count them. One may have started another meanwhile."""
    import psutil  # Slow to load, and every use of git imports this module.

    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.create_time() >= since and _is_marked(process, owner):
                found += [process, *process.children(recursive=True)]

    killed = 0
    for process in found:
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid():
                process.kill()
                killed += 1
    return killed


def _is_marked(process: psutil.Process, owner: str) -> bool:
    if process.pid == os.getpid():
        return False
    mark = mark_file(owner)
    if mark and _has_mark_open(process, mark):
        return True
    return process.environ().get(environment.OWNER) == owner  # Even macOS shows that of most programs.


def _has_mark_open(process: psutil.Process, mark: Path) -> bool:
    """The number tells a command from a program that merely reads the file, as a backup does."""
    return any(file.fd == MARK_DESCRIPTOR and Path(file.path).name == mark.name for file in process.open_files())
