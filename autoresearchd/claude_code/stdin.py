"""What Claude Code gives the hook and the status line."""

import json
import os
import select
import time
from contextlib import suppress

from autoresearchd.base import environment

_PATIENCE = 1.0
_MOST_BYTES = 4 * 1024 * 1024


def is_attended() -> bool:
    """False inside our own agents and in any other headless run."""
    if environment.OWNER in os.environ or os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        return False
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli"  # `claude -p`


def read() -> bytes:
    """Standard input, without waiting long for an end that may never come."""
    data, deadline = b"", time.monotonic() + _PATIENCE
    with suppress(OSError):
        while len(data) < _MOST_BYTES and select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]:
            if not (more := os.read(0, 65536)):
                break
            data += more
    return data


def parse(data: bytes) -> dict[str, object]:
    """Empty for anything but a JSON object."""
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}
