"""A transcript as exchanges: what the user typed, and the tool calls that followed. Nothing here is scrubbed yet."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import BinaryIO

from autoresearchd.friction.transcript import lines, typed
from autoresearchd.friction.transcript.lines import Block, Line

_MOST_CALLS = 500
_LONGEST_SUBJECT = 2000
_OUTPUT_BYTES_SEARCHED = 1000

_REFUSED = b"\"The user doesn't want to proceed"
_MISUSE = re.compile(
    rb"not found|exit code 12[67]|usage:|unknown (command|option|flag)|unrecognized|invalid (option|choice)"
    rb"|missing script|no rule to make|no module named|no such (command|option)|is not a \w+ command",
    re.IGNORECASE,
)


class Outcome(Enum):
    UNKNOWN = auto()
    WORKED = auto()
    FAILED = auto()
    MISUSED = auto()  # It failed, and its output blames the command line.
    DENIED = auto()  # By a rule of the user's.
    REFUSED = auto()  # By the user.
    INTERRUPTED = auto()


@dataclass
class Call:
    id: str
    tool: str
    subject: str
    tokens_before: int  # Of its exchange, up to the reply that made this call.
    outcome: Outcome = Outcome.UNKNOWN


@dataclass
class Exchange:
    id: str
    offset: int
    time: datetime
    folder: str
    words: str
    slash_command: str
    calls: deque[Call] = field(default_factory=lambda: deque(maxlen=_MOST_CALLS))
    skills_offered: list[str] = field(default_factory=list)
    other_folders: set[str] = field(default_factory=set)  # Where Claude has been, or has used a file.
    tokens: int = 0
    was_interrupted: bool = False
    last_reply: str = ""
    tokens_before_last_reply: int = 0

    @property
    def stopped_call(self) -> Call | None:
        """The call at which the user ended this exchange."""
        stopped = (call for call in self.calls if call.outcome in (Outcome.REFUSED, Outcome.INTERRUPTED))
        return next(stopped, None)


def read(file: BinaryIO) -> Iterator[Exchange]:
    exchange = None
    for offset, line in lines.read(file):
        if exchange:
            _follow(exchange, line)
        said = typed.of(line)
        if said is None:
            continue
        if exchange:
            yield exchange
        exchange = Exchange(line.uuid, offset, line.timestamp, line.cwd, said.words, said.slash_command)
    if exchange:
        yield exchange


def _follow(exchange: Exchange, line: Line) -> None:
    if line.type == "assistant":
        _add_reply(exchange, line)
    elif line.type == "user":
        _add_results(exchange, line)
    elif line.attachment.type == "skill_listing":
        exchange.skills_offered += line.attachment.names


def _add_reply(exchange: Exchange, line: Line) -> None:
    message = line.message
    exchange.other_folders.add(line.cwd)
    if message.id != exchange.last_reply:  # Each block of a reply has a line, and each line repeats the usage.
        exchange.last_reply = message.id
        exchange.tokens_before_last_reply = exchange.tokens
    exchange.tokens = exchange.tokens_before_last_reply + message.usage.fresh
    for block in lines.blocks(message.content):
        if block.type == "tool_use":
            exchange.calls.append(Call(block.id, block.name, _subject(block), exchange.tokens_before_last_reply))
            if isinstance(block.input.file_path, str):
                exchange.other_folders.add(os.path.dirname(block.input.file_path))


def _subject(block: Block) -> str:
    subject = block.input.command or block.input.skill or block.input.file_path
    if not isinstance(subject, str):
        return ""
    if len(subject) > _LONGEST_SUBJECT:
        return subject[:_LONGEST_SUBJECT].rpartition(" ")[0]  # Half a secret would not be recognised.
    return subject


def _add_results(exchange: Exchange, line: Line) -> None:
    if typed.is_interruption(line):
        exchange.was_interrupted = True
    for block in lines.blocks(line.message.content):
        if block.type != "tool_result":
            continue
        for call in reversed(exchange.calls):
            if call.id == block.tool_use_id:
                call.outcome = _outcome(line, block)
                break


def _outcome(line: Line, result: Block) -> Outcome:
    if not result.is_error:
        return Outcome.WORKED
    output = bytes(memoryview(result.content)[:_OUTPUT_BYTES_SEARCHED])
    if line.tool_call_ended == "stopped_during_run":
        return Outcome.INTERRUPTED
    if line.tool_denial_kind == "permission-rule":
        return Outcome.DENIED
    was_asked = line.permission_decision is not None and line.permission_decision.source == "user_reject"
    if was_asked or output.startswith(_REFUSED):
        return Outcome.REFUSED
    if line.tool_denial_kind:  # A headless run says `user-rejected` of whatever it could not ask about.
        return Outcome.UNKNOWN
    if _MISUSE.search(output):
        return Outcome.MISUSED
    return Outcome.FAILED
