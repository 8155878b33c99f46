"""The lines of a transcript, as Claude Code writes them. A line that does not fit is skipped."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, BinaryIO

import msgspec
from msgspec import Meta, Raw, Struct, field

_LONGEST_LINE_BYTES = 8_000_000  # A prompt with a screenshot fits. What is longer is some tool's output.


class Input(Struct):
    """The arguments of a tool call that say what it acts on. Other tools may give these names to other types."""

    command: object = None
    skill: object = None
    file_path: object = None


class Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Input = field(default_factory=Input)
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw()  # A tool's output, which stays undecoded.


class Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    output_tokens: int = 0

    @property
    def fresh(self) -> int:
        """The tokens that were not read from the cache."""
        return self.input_tokens + (self.cache_creation_input_tokens or 0) + self.output_tokens


class Message(Struct):
    id: str = ""
    content: str | list[Block] = ""
    usage: Usage = field(default_factory=Usage)


class Origin(Struct):
    kind: str = ""


class Attachment(Struct, rename="camel"):
    type: str = ""
    prompt: str | list[Block] = ""
    command_mode: str = ""
    origin: Origin | None = None
    is_meta: bool = False
    names: list[str] = []


class Decision(Struct):
    source: str = ""


class Line(Struct, rename="camel"):
    type: str
    uuid: str
    timestamp: Annotated[datetime, Meta(tz=True)]
    cwd: str
    message: Message = field(default_factory=Message)
    attachment: Attachment = field(default_factory=Attachment)
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    origin: Origin | None = None
    prompt_source: str = ""
    tool_denial_kind: str = ""
    tool_call_ended: str = ""
    permission_decision: Decision | None = None
    user_feedback: str = ""  # What the user typed after "No".


_DECODER = msgspec.json.Decoder(Line)


def read(file: BinaryIO) -> Iterator[tuple[int, Line]]:
    """Yield each line of the main conversation from here on, with its offset."""
    offset = file.tell()
    while data := file.readline(_LONGEST_LINE_BYTES):
        start = offset
        offset += len(data)
        if len(data) == _LONGEST_LINE_BYTES:
            offset += _skip_rest_of_line(file, data)
            continue
        try:
            line = _DECODER.decode(data)
        except (ValueError, RecursionError):
            continue
        if not line.is_sidechain:
            yield start, line


def blocks(content: str | list[Block]) -> list[Block]:
    if isinstance(content, str):
        return [Block(type="text", text=content)]
    return content


def _skip_rest_of_line(file: BinaryIO, piece: bytes) -> int:
    skipped = 0
    while piece and not piece.endswith(b"\n"):
        piece = file.readline(_LONGEST_LINE_BYTES)
        skipped += len(piece)
    return skipped
