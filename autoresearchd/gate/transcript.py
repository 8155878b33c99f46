"""Reading from the end of a Claude Code transcript how many tokens its session has in context."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

_KIB = 1024
_MIB = 1024 * _KIB
# A transcript may be hundreds of megabytes, and one line of it several. So ever longer tails are tried.
_TAIL_BYTES = (128 * _KIB, 2 * _MIB, 32 * _MIB)

_MADE_UP_MODEL = "<synthetic>"  # Marks a reply that Claude Code wrote itself, without a request.


class InUse(NamedTuple):
    tokens: int = 0
    model: str = ""


class _Usage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None

    def total(self) -> int:
        counts = (self.input_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens)
        return max(0, sum(count or 0 for count in counts))


class _Message(Struct):
    model: str | None = None
    usage: _Usage | None = None


class _Line(Struct, rename="camel"):
    type: str
    subtype: str | None = None
    is_sidechain: bool | None = None  # The line is a subagent's, which has a context of its own.
    message: _Message | None = None


_decode = msgspec.json.Decoder(_Line).decode


def in_use(transcript: Path) -> InUse:
    """The size of the context as of the last line that tells it. 0 if none does, or if the file cannot be read."""
    with suppress(OSError):
        for text in _lines_from_the_end(transcript):
            found = _in_use_after(text)
            if found is not None:
                return found
    return InUse()


def _lines_from_the_end(transcript: Path) -> Iterator[bytes]:
    """Yield the lines of each tail, last line first. The first line of a tail may be cut off."""
    if not transcript.is_file():
        return
    with transcript.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        for tail in _TAIL_BYTES:
            file.seek(max(0, size - tail))
            yield from reversed(file.read(tail).split(b"\n"))
            if tail >= size:
                return


def _in_use_after(text: bytes) -> InUse | None:
    """The size of the context after this line, or None if the line does not tell."""
    line = _parse(text)
    if line is None or line.is_sidechain:
        return None
    if line.subtype == "compact_boundary":
        return InUse()
    if line.type != "assistant" or line.message is None:
        return None
    if line.message.usage is None or line.message.model == _MADE_UP_MODEL:
        return None
    return InUse(line.message.usage.total(), line.message.model or "")


def _parse(text: bytes) -> _Line | None:
    """Parse a line, unless it is cut off or a glance shows that it cannot tell the size of the context."""
    if b'"usage"' not in text and b'"compact_boundary"' not in text:
        return None
    try:
        return _decode(text)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
