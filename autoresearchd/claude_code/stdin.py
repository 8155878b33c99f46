"""What Claude Code gives the hook and the status line."""

import json
import os
import select
import time
from contextlib import suppress
from typing import Any

from autoresearchd.base import environment

DESCRIPTOR = 0

_PATIENCE = 1.0
_MOST_BYTES = 4 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024


def is_attended() -> bool:
    """Whether a person sits at this session. Nobody does in our own agents, or in any other headless run."""
    if environment.OWNER in os.environ or os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        return False
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli"  # `claude -p`


def read() -> bytes:
    """Read standard input, without waiting long for an end that may never come."""
    data = b""
    deadline = time.monotonic() + _PATIENCE
    with suppress(OSError):
        while len(data) < _MOST_BYTES and _is_readable_by(deadline):
            chunk = os.read(DESCRIPTOR, _CHUNK_BYTES)
            if not chunk:
                break
            data += chunk
    return data


def parse(data: bytes) -> dict[str, Any]:
    """The JSON object that `data` holds, or an empty one."""
    try:
        return as_object(json.loads(data))
    except (ValueError, RecursionError):
        return {}


def as_object(value: object) -> dict[str, Any]:
    """The value if it is a JSON object, else an empty one."""
    if isinstance(value, dict):
        return value
    return {}


def _is_readable_by(deadline: float) -> bool:
    seconds = max(deadline - time.monotonic(), 0)
    readable, _, _ = select.select([DESCRIPTOR], [], [], seconds)
    return bool(readable)
