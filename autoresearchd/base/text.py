"""Making foreign text safe to store and show."""

import json
import re
from typing import Any

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
# Control characters, the marks that reorder text, and surrogates, which stand for bytes that are not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def uncoloured(text: str) -> str:
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """Text that a terminal shows and does not act on. Line breaks and tabs stay."""
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", uncoloured(text)))


def one_line(text: str, limit: int = 200) -> str:
    return head(" ".join(printable(text).split()), limit)


def head(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def tail(text: str, limit: int) -> str:
    return text if len(text) <= limit else "…" + text[1 - limit :]


def listing(names: list[str], most: int = 5) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(one_line(name) for name in names[:most]) + rest


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def slug(text: str, limit: int) -> str:
    """Safe in paths and refs. It may be empty."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:limit].strip("-")


def fit(text: str, most_bytes: int, *, keep_end: bool = False) -> str:
    """Cut printable text to a size in UTF-8."""
    data = text.encode()
    if len(data) <= most_bytes:
        return text
    room = max(most_bytes - len("…".encode()), 0)
    return (
        "…" + data[len(data) - room :].decode(errors="ignore")
        if keep_end
        else data[:room].decode(errors="ignore") + "…"
    )


def plain(text: str) -> str:
    """One line that a Markdown viewer does not take for a link, an image, HTML, emphasis or a table's cells."""
    parts = re.split(r"(`[^`]*`)", re.sub(r"[][<|\\]", r"\\\g<0>", one_line(text, 3000)))
    parts[::2] = [re.sub(r"\*|(?<![^\W_])_", r"\\\g<0>", prose) for prose in parts[::2]]
    return "".join(parts)


def json_object(text: str) -> dict[str, Any]:
    """The object that `text` holds, or an empty one."""
    try:
        # Unlike msgspec, this reads a raw tab or half a surrogate pair, and so the cost that stands beside it.
        value = json.loads(text.strip().removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
