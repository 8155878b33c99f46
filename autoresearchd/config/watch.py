"""Waking up when files change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

_CHANGES = {"created", "modified", "moved", "deleted"}  # Merely reading a file causes the other events.


class Changes(FileSystemEventHandler):
    """Lets a loop sleep until one of some paths changes."""

    def __init__(self, targets: set[Path]) -> None:
        self._targets = targets
        self._queue: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, it is safe in a signal handler.

    def on_any_event(self, event: FileSystemEvent) -> None:
        touched = {Path(str(event.src_path)), Path(str(event.dest_path))}
        if event.event_type in _CHANGES and touched & self._targets:
            self.wake()

    def wake(self) -> None:
        self._queue.put(None)

    def wait(self, seconds: float) -> None:
        """Sleep until a change, a call of `wake` or the timeout. Changes that have piled up count as one."""
        with suppress(Empty):
            self._queue.get(timeout=seconds)
            while True:
                self._queue.get_nowait()


@contextmanager
def watching(targets: Iterable[Path]) -> Iterator[Changes]:
    """Watch files, or the listing of folders. Callers also wake on a timer, so a missed event only delays them."""
    resolved = _resolve(targets)
    changes = Changes(resolved)
    observer = Observer()
    observer.start()
    for folder in {_folder_to_watch(path) for path in resolved}:
        with suppress(OSError):  # The folder is missing, or the system has no watches left.
            observer.schedule(changes, str(folder))
    try:
        yield changes
    finally:
        observer.stop()


def _resolve(targets: Iterable[Path]) -> set[Path]:
    """The real paths of the targets. A link gives two: where it lies, and where it leads."""
    resolved = set()
    for target in targets:
        resolved.add(target.parent.resolve() / target.name)
        resolved.add(target.resolve())
    return resolved


def _folder_to_watch(path: Path) -> Path:
    if path.is_dir():
        return path
    return path.parent  # Editors save by rename, which a watch on the file itself would not survive.
