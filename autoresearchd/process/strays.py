"""Processes that a project's dead worker left behind."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from autoresearchd.base import environment, locks, paths

_PATIENCE = 120

# Descriptors that every git process and warden inherits. The lock behind them is free once the last has ended.
tether: list[int] = []


@contextmanager
def tethered(project: str) -> Iterator[None]:
    """Wait for what an earlier holder of the project left running, such as a landing, and let the next do the same."""
    with ExitStack() as stack:
        with suppress(locks.Taken):  # Some helper of git's kept the descriptor. It does no work of ours.
            descriptor = stack.enter_context(locks.hold(f"children-{paths.tag(project)}", patience=_PATIENCE))
            tether.append(descriptor)
            stack.callback(tether.remove, descriptor)
        yield


def kill(owner: str) -> None:
    """Kill every process that carries a project's mark. This is the net beneath the warden."""
    locks.wait_until(lambda: not _kill_marked(owner), 5)


def _kill_marked(owner: str) -> int:
    import psutil

    killed = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and process.environ().get(environment.OWNER) == owner:
                process.kill()
                killed += 1
    return killed
