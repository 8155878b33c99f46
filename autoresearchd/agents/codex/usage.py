"""The tokens that a run of Codex has used, and the model that they went to."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from autoresearchd.agents.prices import Usage


class _Totals(Struct):
    total_token_usage: Usage | None = None


class _Payload(Struct):
    thread_token_usage: Usage | None = None  # Written as soon as a response ends.
    info: _Totals | None = None  # Written after the response's tools have run.
    model: str | None = None

    @property
    def usage(self) -> Usage | None:
        if self.thread_token_usage:
            return self.thread_token_usage
        if self.info:
            return self.info.total_token_usage
        return None


class _Record(Struct):
    payload: _Payload
    type: str = ""


class TokenCounter:
    """Follows a session's file, which is the only place that counts tokens while Codex runs."""

    def __init__(self, sessions: Path) -> None:
        self._sessions = sessions
        self._file: Path | None = None
        self._offset = 0
        self._usage: Usage | None = None
        self.model = ""  # Whichever of its arguments, settings and defaults chose it.

    def read(self, session: str) -> Usage | None:
        """Return the session's latest count, or None if it has written none yet."""
        if session and not self._file:
            self._file = self._find(session)
        if self._file:
            with suppress(OSError):
                self._read_new_lines(self._file)
        return self._usage

    def _find(self, session: str) -> Path | None:
        for file in self._sessions.glob(f"*/*/*/rollout-*-{session}.jsonl"):  # By year, month and day.
            return file
        return None

    def _read_new_lines(self, path: Path) -> None:
        with path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):  # Codex is still writing it.
                    return
                self._offset += len(line)
                self._take(line)

    def _take(self, line: bytes) -> None:
        try:
            record = msgspec.json.decode(line, type=_Record)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            return
        if record.type == "turn_context":
            self.model = record.payload.model or self.model
        self._usage = record.payload.usage or self._usage
