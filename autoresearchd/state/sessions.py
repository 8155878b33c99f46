"""What the hook and the status line have seen of the user's Claude Code sessions."""

import time
from typing import Any

from autoresearchd.state import live


def note_start(payload: dict[str, Any]) -> None:
    """`payload` is what Claude Code gave the SessionStart hook."""
    live.write("session", id=payload.get("session_id"), transcript=payload.get("transcript_path"), seen=time.time())


def note_status_line(payload: dict[str, Any]) -> None:
    """`payload` is what Claude Code gave the status line command."""
    live.write(
        "status-line",
        id=payload.get("session_id"),
        context=payload.get("context_window"),
        limits=payload.get("rate_limits"),
        seen=time.time(),
    )
