"""The log as one object: an up-to-date history, and the only way to append."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from autoresearchd.base import files, locks, paths, signals
from autoresearchd.base.errors import Failure
from autoresearchd.log import rows
from autoresearchd.log.fold.history import History, Past
from autoresearchd.log.reader import Cursor

_FOLD_VERSION = 10  # Raise it whenever the fold computes something new, so that old checkpoints are dropped.
_CHECKPOINT_EVERY = 128 * 1024


class _Checkpoint(msgspec.Struct):
    seal: str = ""
    cursor: Cursor = msgspec.field(default_factory=Cursor)
    history: History = msgspec.field(default_factory=History)


class Log:
    def __init__(self) -> None:
        try:
            self._state = msgspec.json.decode(_checkpoint_file().read_bytes(), type=_Checkpoint)
        except (OSError, msgspec.DecodeError, UnicodeError):
            self._state = _Checkpoint()
        self._saved_at = self._state.cursor.offset
        self._stamp: object = "unread"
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
                self.history()
                if self._state.cursor.torn:
                    _write(b"\n")
                yield self.history()
            finally:
                self._locked = False

    def append(self, *new: rows.Known) -> None:
        """The rows are on disk when this returns."""
        with self.exclusive():
            _write(b"".join(msgspec.json.encode(row) + b"\n" for row in new))

    def _read_on(self) -> None:
        if self._state.seal != seal(self._state.cursor.offset):  # The log was replaced, cut or edited.
            self._state, self._saved_at = _Checkpoint(), 0
        state = self._state
        state.seal = "broken"  # Until the fold is whole again: a signal may cut it short.
        for row in state.cursor.advance():
            state.history.apply(row)
        state.seal = seal(state.cursor.offset)
        if state.cursor.offset - self._saved_at > _CHECKPOINT_EVERY:
            self._saved_at = state.cursor.offset
            with suppress(OSError):
                files.write_state(_checkpoint_file(), msgspec.json.encode(state))


def _write(data: bytes) -> None:
    try:
        with signals.deferred(), paths.log_file().open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise Failure(
            f"Cannot write {paths.log_file()}: {error.strerror}. Check its rights and the free space."
        ) from None


def seal(offset: int) -> str:
    """Identifies the log up to `offset`, the fold, and the time zone that days were counted in."""
    try:
        with paths.log_file().open("rb") as file:
            file.seek(max(0, offset - 4096))
            last, inode = file.read(min(offset, 4096)), os.fstat(file.fileno()).st_ino
    except FileNotFoundError:
        return ""
    return f"{_FOLD_VERSION} {time.tzname} {time.timezone} {inode} {hashlib.sha256(last).hexdigest()}"


def _checkpoint_file() -> Path:
    return paths.state_dir() / "checkpoint.json"
