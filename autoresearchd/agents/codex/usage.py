"""The tokens that a run of Codex has used, and what they cost."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from autoresearchd.config.schema import Rates

_TOKENS_PER_RATE = 1e6


class Usage(Struct):
    input_tokens: int = 0  # The cached ones included.
    cached_input_tokens: int = 0
    output_tokens: int = 0

    def cost_usd(self, rates: Rates) -> float:
        cached = min(self.cached_input_tokens, self.input_tokens)
        fresh = self.input_tokens - cached
        cached_rate = rates.cached_input
        if cached_rate is None:
            cached_rate = rates.input
        return (fresh * rates.input + cached * cached_rate + self.output_tokens * rates.output) / _TOKENS_PER_RATE


class _Totals(Struct):
    total_token_usage: Usage | None = None


class _Payload(Struct):
    thread_token_usage: Usage | None = None  # Written as soon as a response ends.
    info: _Totals | None = None  # Written after the response's tools have run.


class _Record(Struct):
    payload: _Payload


class TokenCounter:
    """Follows a session's file, which is the only place that counts tokens while Codex runs."""

    def __init__(self, sessions: Path) -> None:
        self._sessions = sessions
        self._file: Path | None = None
        self._offset = 0
        self._usage: Usage | None = None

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
                self._usage = _usage_in(line) or self._usage


def _usage_in(line: bytes) -> Usage | None:
    try:
        payload = msgspec.json.decode(line, type=_Record).payload
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
    if payload.thread_token_usage:
        return payload.thread_token_usage
    if payload.info:
        return payload.info.total_token_usage
    return None
