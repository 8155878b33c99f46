"""Processes that a project's dead worker left behind."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from autoresearchd.base import environment, locks, paths

_SECONDS_TO_FINISH = 120
_SECONDS_TO_DIE = 5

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


def kill(owner: str) -> None:
    """Kill every process that carries a project's mark in its environment. This catches what a warden could not."""
    locks.wait_until(lambda: _kill_marked(owner) == 0, _SECONDS_TO_DIE)


def _kill_marked(owner: str) -> int:
    """Kill the marked processes that exist now, and count them. One may have started another meanwhile."""
    import psutil  # Slow to load, and every use of git imports this module.

    killed = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and process.environ().get(environment.OWNER) == owner:
                process.kill()
                killed += 1
    return killed
