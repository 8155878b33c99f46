"""One project measures at a time, so that none makes noise for another."""

from collections.abc import Iterator
from contextlib import contextmanager

from autoresearchd.base import locks
from autoresearchd.log.progress import Progress

_WAITING = "waiting for the machine"


@contextmanager
def exclusive(progress: Progress, subject: str = "", patience: float | None = None) -> Iterator[None]:
    """Wait until no other project is measuring, and say so. Raises locks.Taken after `patience` seconds."""
    progress.measuring(f"{subject}: {_WAITING}" if subject else _WAITING)
    with locks.hold(locks.MEASURE, patience=patience):
        yield
