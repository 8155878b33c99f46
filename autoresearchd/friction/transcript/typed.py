"""Tells what the user typed from all else that a transcript files under their name."""

import re
from dataclasses import dataclass

from autoresearchd.friction.transcript.lines import Block, Line, Origin, blocks

_INTERRUPTED = "[Request interrupted by user"
_LONGEST_TYPED = 2000  # More than this was pasted, piped in or written by a script.
_LONGEST_SEARCHED = 200_000

_SLASH_COMMAND = re.compile(r"<command-name>/?([\w:.-]{1,64})</command-name>")
# Claude Code wraps what it adds in tags: reminders, pastes, the output of hooks and of `!` commands. What they wrap
# can forge a closing tag, so everything from the first tag to the last goes.
_OPENING_TAG = re.compile(r"<[a-z]+[-_][\w-]+(?: [^<>\n]*)?>")
_CLOSING_TAG = re.compile(r"</[a-z]+[-_][\w-]+(?: [^<>\n]*)?>")
_QUOTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Typed:
    words: str = ""
    slash_command: str = ""


def of(line: Line) -> Typed | None:
    """What the user typed, if this line is theirs."""
    if line.type == "attachment":
        return _queued(line)
    if line.type != "user" or line.is_meta or line.is_compact_summary:
        return None
    if line.prompt_source == "system" or not _is_person(line.origin):
        return None
    if line.user_feedback:
        return Typed(_own_words(line.user_feedback))
    if is_interruption(line):
        return None
    return _from_content(line.message.content)


def is_interruption(line: Line) -> bool:
    return any(block.text.startswith(_INTERRUPTED) for block in blocks(line.message.content))


def _queued(line: Line) -> Typed | None:
    """A message that was sent while Claude worked is an attachment."""
    attachment = line.attachment
    if attachment.type != "queued_command" or attachment.command_mode != "prompt":
        return None
    if attachment.is_meta or not _is_person(attachment.origin):
        return None
    return _from_content(attachment.prompt)


def _is_person(origin: Origin | None) -> bool:
    return origin is None or origin.kind == "human"


def _from_content(content: str | list[Block]) -> Typed | None:
    parts = blocks(content)
    if any(block.type == "tool_result" for block in parts):
        return None
    text = "\n".join(block.text for block in parts if block.type == "text")
    if text.startswith("<command-") and (command := _SLASH_COMMAND.search(text)):
        return Typed(slash_command=command[1])
    words = _own_words(text)
    if not words and text.startswith("<"):
        return None
    return Typed(words)


def _own_words(text: str) -> str:
    if len(text) > _LONGEST_SEARCHED:
        return ""
    words = _QUOTED.sub("\n", _outside_tags(text)).strip()
    if len(words) > _LONGEST_TYPED:
        return ""
    return words


def _outside_tags(text: str) -> str:
    opening = _OPENING_TAG.search(text)
    if opening is None:
        return text
    end = len(text)
    for closing in _CLOSING_TAG.finditer(text, opening.end()):
        end = closing.end()
    return f"{text[: opening.start()]}\n{text[end:]}"
