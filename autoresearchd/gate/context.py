"""How much context the user's own Claude Code session has left."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from autoresearchd.claude_code import sessions
from autoresearchd.config.schema import Config
from autoresearchd.gate import clock

_WINDOW, _LARGE_WINDOW = 200_000, 1_000_000  # A transcript does not say which it has.
_TAILS = (1 << 17, 1 << 21, 1 << 25)  # A transcript may be hundreds of megabytes, and one line of it several.


class _Usage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Message(Struct):
    model: str | None = None
    usage: _Usage | None = None


class _Line(Struct, rename="camel"):
    type: str
    subtype: str | None = None
    is_sidechain: bool | None = None
    message: _Message | None = None


_decode = msgspec.json.Decoder(_Line).decode


def remaining_pct() -> float:
    session = sessions.latest()
    return _remaining(session) if session else 100


def reasons(config: Config) -> list[str]:
    session, least = sessions.latest(), config.token_threshold.context_remaining_pct
    if session is None or (left := _remaining(session)) > least:
        return []
    when = f"opens when that session is compacted or ends, or {clock.at(session.active + sessions.IDLE_SECONDS)}"
    return [f"context: {left:g}% left, needs more than {least:g}%; {when} if it stays idle"]


def _remaining(session: sessions.Session) -> float:
    if session.remaining_pct is not None:
        return session.remaining_pct
    used = _tokens_in_use(Path(session.transcript))
    window = session.window_tokens or (_WINDOW if used <= _WINDOW else _LARGE_WINDOW)
    return round(100 * (1 - min(used, window) / window), 2)


def _tokens_in_use(transcript: Path) -> int:
    try:
        if not transcript.is_file():
            return 0
        with transcript.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            for tail in _TAILS:
                file.seek(max(0, size - tail))
                for line in reversed(file.read(tail).split(b"\n")):
                    if (tokens := _tokens_after(line)) is not None:
                        return tokens
                if tail >= size:
                    break
    except OSError:
        pass
    return 0


def _tokens_after(text: bytes) -> int | None:
    """None for a line that does not tell, and for one that is cut off."""
    if b'"usage"' not in text and b'"compact_boundary"' not in text:
        return None
    try:
        line = _decode(text)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
    if line.is_sidechain:
        return None
    if line.subtype == "compact_boundary":
        return 0
    message = line.message
    if line.type != "assistant" or not message or not message.usage or message.model == "<synthetic>":
        return None
    return max(0, sum(tokens or 0 for tokens in msgspec.structs.astuple(message.usage)))
