"""The log as one object: an up-to-date history, and the only way to append."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from autoresearchd.base import files, locks, paths, signals, system
from autoresearchd.base.errors import Failure
from autoresearchd.log import rows
from autoresearchd.log.fold.history import History
from autoresearchd.log.fold.past import Past
from autoresearchd.log.reader import Cursor

_FOLD_VERSION = 26  # Raise it whenever the fold computes something new, so that old checkpoints are dropped.
_CHECKPOINT_EVERY_BYTES = 128 * 1024
_SEALED_BYTES = 4096
_BROKEN_SEAL = "broken"  # It matches no log.
_UNREAD = object()  # It matches no stamp, not even that of a missing file.


class _Checkpoint(msgspec.Struct):
    """The history up to a place in the log. It is saved so that the next process need not read from the start."""

    seal: str = ""
    cursor: Cursor = msgspec.field(default_factory=Cursor)
    history: History = msgspec.field(default_factory=History)


class Log:
    def __init__(self) -> None:
        self._state = _load_checkpoint()
        self._saved_at = self._state.cursor.offset
        self._stamp: object = _UNREAD
        self._locked = False

    def history(self) -> History:
        """The history as of now. Only what was appended since the last call is read."""
        stamp = files.stamp(paths.log_file())
        if stamp != self._stamp:
            self._read_on()
            self._stamp = stamp
        return self._state.history

    def past(self, project: str) -> Past:
        return self.history().of(project)

    def damage(self) -> str | None:
        """Say how many lines of the log are unreadable, if any are."""
        self.history()
        return self._state.cursor.damage()

    @contextmanager
    def exclusive(self) -> Iterator[History]:
        """Look at the history and append, with no other writer in between."""
        if self._locked:
            yield self.history()
            return
        with locks.hold(locks.LOG):
            self._locked = True
            try:
                self._end_torn_line()
                yield self.history()
            finally:
                self._locked = False

    def append(self, *new: rows.Known) -> None:
        """Add rows to the log. They are on disk when this returns."""
        lines = [msgspec.json.encode(row) + b"\n" for row in new]
        with self.exclusive():
            _write(b"".join(lines))

    def _end_torn_line(self) -> None:
        """End the half line that a killed writer has left, so that it does not spoil the next row."""
        self.history()
        if self._state.cursor.torn:
            _write(b"\n")

    def _read_on(self) -> None:
        if self._state.seal != seal(self._state.cursor.offset):  # The log was replaced, cut or edited.
            self._state = _Checkpoint()
            self._saved_at = 0
        state = self._state
        state.seal = _BROKEN_SEAL  # Until the fold is whole again: a signal may cut it short.
        for row in state.cursor.advance():
            state.history.apply(row)
        state.seal = seal(state.cursor.offset)
        if state.cursor.offset - self._saved_at > _CHECKPOINT_EVERY_BYTES:
            self._save_checkpoint()

    def _save_checkpoint(self) -> None:
        self._saved_at = self._state.cursor.offset
        with suppress(OSError):  # A checkpoint only saves time.
            files.write_state(_checkpoint_file(), msgspec.json.encode(self._state))


def seal(offset: int) -> str:
    """Identify the log up to `offset`, the version of the fold, and the time zone that days were counted in."""
    start = max(0, offset - _SEALED_BYTES)
    try:
        with paths.log_file().open("rb") as file:
            inode = os.fstat(file.fileno()).st_ino
            file.seek(start)
            ending = file.read(offset - start)
    except FileNotFoundError:
        return ""
    return f"{_FOLD_VERSION} {time.tzname} {time.timezone} {inode} {hashlib.sha256(ending).hexdigest()}"


def _write(data: bytes) -> None:
    try:
        with signals.deferred(), paths.log_file().open("ab") as file:
            file.write(data)
            file.flush()
            system.sync(file.fileno())
    except OSError as error:
        raise Failure(
            f"Cannot write {paths.log_file()}: {error.strerror}. Check its rights and the free space."
        ) from None


def _load_checkpoint() -> _Checkpoint:
    try:
        return msgspec.json.decode(_checkpoint_file().read_bytes(), type=_Checkpoint)
    except (OSError, msgspec.DecodeError, UnicodeError):
        return _Checkpoint()


def _checkpoint_file() -> Path:
    return paths.state_dir() / "checkpoint.json"
