"""Named locks. The kernel releases a `flock` when its holder dies, so none can go stale."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autoresearchd.base import paths

DAEMON = "daemon"
LOG = "log"
MEASURE = "measure"

# `is_held` takes a lock for an instant, so whoever wants it without waiting must outlast that.
MOMENT = 0.5

_POLL_SECONDS = 0.02


class Taken(Exception):
    """Another process holds the lock."""


def of_project(project: str) -> str:
    """The name of the lock that a process holds while it runs, recovers or lands a project's experiments."""
    return f"project-{paths.tag(project)}"


@contextmanager
def hold(name: str, *, patience: float | None = None) -> Iterator[int]:
    """Hold a lock, and yield its descriptor. Raises Taken after `patience` seconds, or with None waits for ever."""
    path = paths.lock_file(name)
    paths.ensure(path.parent)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if patience is None:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        elif not wait_until(lambda: _try_lock(descriptor, fcntl.LOCK_EX), patience):
            raise Taken(name)
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(name: str) -> bool:
    try:
        with paths.lock_file(name).open("rb") as file:
            return not _try_lock(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def is_in_place(name: str, descriptor: int) -> bool:
    """Whether a lock that we hold still has its file. Once that is deleted, the lock keeps nobody out."""
    try:
        return os.path.samestat(os.fstat(descriptor), paths.lock_file(name).stat())
    except OSError:
        return False


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Poll until `condition` gives something true. False if it has not within `seconds`."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
