"""Making foreign text safe to store and show."""

import json
import re
from typing import Any

_ELLIPSIS = "…"
_REPLACEMENT = "\ufffd"
_BYTE_ORDER_MARK = "\ufeff"

# These are compiled on first use, since the hook loads this module and Claude Code waits for the hook.
_TERMINAL_ESCAPE = (
    r"\x1b(?:"
    r"\[[0-?]*[ -/]*[@-~]"  # Colours and moves of the cursor.
    r"|\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # Titles and links.
    r"|[ -/]*[0-~]"  # All others.
    r")"
)
# Control characters, the marks that reorder text, and surrogates, which stand for bytes that are not UTF-8.
_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_NOT_IN_SLUG = r"[^a-z0-9]+"


def uncoloured(text: str) -> str:
    """The text without the escape sequences of a terminal."""
    return re.sub(_TERMINAL_ESCAPE, "", text)


def printable(text: str) -> str:
    """Text that a terminal shows and does not act on. Line breaks and tabs stay."""
    if text.isprintable():
        return text
    text = uncoloured(text).replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(_UNPRINTABLE, _REPLACEMENT, text)


def one_line(text: str, limit: int = 200) -> str:
    """The text as one printable line of at most `limit` characters."""
    words = printable(text).split()
    return head(" ".join(words), limit)


def headline(text: str) -> str:
    """The first line. In a message or a row's detail, that says what happened."""
    return text.partition("\n")[0]


def below_headline(text: str) -> str:
    """All but the first line. In a message or a row's detail, that is a command's output."""
    return text.partition("\n")[2]


def head(text: str, limit: int) -> str:
    """Cut the text to `limit` characters, keeping its start."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + _ELLIPSIS


def tail(text: str, limit: int) -> str:
    """Cut the text to `limit` characters, keeping its end."""
    if len(text) <= limit:
        return text
    return _ELLIPSIS + text[-(limit - 1) :]


def fit(text: str, most_bytes: int, *, keep_end: bool = False) -> str:
    """Cut printable text to a size in UTF-8. A character that the cut goes through is dropped."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    room = max(most_bytes - len(_ELLIPSIS.encode()), 0)
    if keep_end:
        return _ELLIPSIS + data[len(data) - room :].decode(errors="ignore")
    return data[:room].decode(errors="ignore") + _ELLIPSIS


def listing(names: list[str], most: int = 5) -> str:
    """Give the first few names, and count the rest: "a, b and 3 more"."""
    shown = ", ".join(one_line(name) for name in names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most} more"


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def quoted(text: str) -> str:
    """Indent text as a block of code."""
    if not text:
        return ""
    return "\n".join("    " + line for line in text.split("\n"))


def count(number: int, noun: str) -> str:
    """A number with its noun: "1 test", "2 tests"."""
    if number == 1:
        return f"{number} {noun}"
    return f"{number} {noun}s"


def slug(text: str, limit: int) -> str:
    """The text in a form that is safe in paths and refs. It may be empty."""
    dashed = re.sub(_NOT_IN_SLUG, "-", text.lower())
    return dashed[:limit].strip("-")


def json_object(text: str) -> dict[str, Any]:
    """The object that `text` holds, or an empty one."""
    try:
        # Unlike msgspec, this reads a raw tab or half a surrogate pair, and so the cost that stands beside it.
        value = json.loads(text.strip().removeprefix(_BYTE_ORDER_MARK), strict=False)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(value, dict):
        return {}
    return value
