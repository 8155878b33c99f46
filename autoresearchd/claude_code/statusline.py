"""Claude Code's status line: the one place where it tells exactly how much context and quota are left."""

import os
import signal
from contextlib import suppress

from autoresearchd.base import locks, switch
from autoresearchd.claude_code import news, sessions, stdin

_SHELL = "/bin/sh"


def main(wrapped: str | None = None) -> int:
    """Note what Claude Code tells, draw the line, and return the exit code.

    `wrapped` is the user's own status line command. It gets the same input, and has the whole line.
    """
    data = stdin.read()
    payload = stdin.parse(data)
    with suppress(Exception):  # Whatever is wrong with us must not cost the user their status line.
        if payload and stdin.is_attended():
            sessions.note_status_line(payload)
    if wrapped:
        return _run_with_input(wrapped, data)
    with suppress(Exception):
        print(_own_line(payload), flush=True)
    return 0


def _own_line(payload: dict[str, object]) -> str:
    line = f"autoresearch: {_state()}"
    context = stdin.as_object(payload.get("context_window"))
    left = context.get("remaining_percentage")
    if isinstance(left, int | float):
        return f"context: {left:.0f}% left | {line}"
    return line


def _state() -> str:
    if switch.is_off():
        return "off"
    if questions := news.questions():
        return " ".join(questions)
    if locks.is_held(locks.DAEMON):
        return "running"
    return "not running"


def _run_with_input(command: str, data: bytes) -> int:
    """Run a shell command without `subprocess`, which takes longer to import than all of this takes to run."""
    reading, writing = os.pipe()
    child = os.posix_spawn(
        _SHELL,
        [_SHELL, "-c", command],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, reading, stdin.DESCRIPTOR)],
        setsigdef=[signal.SIGPIPE],  # Python ignores it, and the command would inherit that.
    )
    os.close(reading)
    with suppress(BrokenPipeError), open(writing, "wb") as pipe:
        pipe.write(data)
    _, status = os.waitpid(child, 0)
    return os.waitstatus_to_exitcode(status)
