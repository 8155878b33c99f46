"""Waking up when files change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

_CHANGES = {"created", "modified", "moved", "deleted"}  # Merely reading a file causes the other events.


class Changes(FileSystemEventHandler):
    def __init__(self, targets: set[Path]) -> None:
        self._targets = targets
        self._queue: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, it is safe in a signal handler.

    def on_any_event(self, event: FileSystemEvent) -> None:
        if event.event_type in _CHANGES and self._targets & {Path(str(event.src_path)), Path(str(event.dest_path))}:
            self.wake()

    def wake(self) -> None:
        self._queue.put(None)

    def wait(self, seconds: float) -> None:
        with suppress(Empty):
            self._queue.get(timeout=seconds)
            while True:
                self._queue.get_nowait()


@contextmanager
def watching(targets: Iterable[Path]) -> Iterator[Changes]:
    """Watch files, or the listing of folders. Callers also wake on a timer, so a missed event only delays them."""
    resolved = {path for target in targets for path in (target.parent.resolve() / target.name, target.resolve())}
    changes, observer = Changes(resolved), Observer()
    observer.start()
    # Editors save by rename, so it is the folder that is watched.
    for folder in {path if path.is_dir() else path.parent for path in resolved}:
        with suppress(OSError):  # The folder is missing, or the system has no watches left.
            observer.schedule(changes, str(folder))
    try:
        yield changes
    finally:
        observer.stop()
