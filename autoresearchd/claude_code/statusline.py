"""Claude Code's status line: the one place where it tells exactly how much context and quota are left."""

import os
import signal
from contextlib import suppress

from autoresearchd.base import locks, switch
from autoresearchd.claude_code import news, sessions, stdin


def main(wrapped: str | None = None) -> int:
    """`wrapped` is the user's own status line command. It gets the same input, and has the whole line."""
    data = stdin.read()
    payload = stdin.parse(data)
    with suppress(Exception):  # Whatever is wrong with us must not cost the user their status line.
        if payload and stdin.is_attended():
            sessions.note_status_line(payload)
    if wrapped:
        return _pass_on(data, wrapped)
    with suppress(Exception):
        print(_context(payload) + "autoresearch: " + _state(), flush=True)
    return 0


def _context(payload: dict[str, object]) -> str:
    window = payload.get("context_window")
    left = window.get("remaining_percentage") if isinstance(window, dict) else None
    return f"context: {left:.0f}% left | " if isinstance(left, int | float) else ""


def _state() -> str:
    if switch.is_off():
        return "off"
    return " ".join(news.questions()) or ("running" if locks.is_held(locks.DAEMON) else "not running")


def _pass_on(data: bytes, command: str) -> int:
    """Without `subprocess`, which takes longer to import than all of this takes to run."""
    reading, writing = os.pipe()
    actions, words = [(os.POSIX_SPAWN_DUP2, reading, 0)], ["/bin/sh", "-c", command]
    child = os.posix_spawn(words[0], words, os.environ, file_actions=actions, setsigdef=[signal.SIGPIPE])
    os.close(reading)
    with suppress(BrokenPipeError), open(writing, "wb") as pipe:
        pipe.write(data)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
