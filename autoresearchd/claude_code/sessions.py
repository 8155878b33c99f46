"""What the hook and the status line have seen of the user's Claude Code sessions, in one live file each."""

import hashlib
import os
import time
from contextlib import suppress
from typing import Any, NamedTuple

from autoresearchd.base import live, paths
from autoresearchd.claude_code import subscription

IDLE_SECONDS = 30 * 60

_FOLDER = "sessions"


class Session(NamedTuple):
    transcript: str
    active: float
    window_tokens: float | None
    remaining_pct: float | None  # The status line's figure, unless the transcript has left it behind.


def note_start(payload: dict[str, Any]) -> None:
    """`payload` is what Claude Code gave the SessionStart hook. Its pid is in the hook's environment."""
    for name in _names():
        note = live.read(name)
        if _has_ended(note) or _session(note).active < time.time() - subscription.WEEK_SECONDS:
            with suppress(OSError):
                live.file(name).unlink()
    name = _name(payload)
    live.write(name, window=live.read(name).get("window"), active=time.time(), **_identity(payload))


def note_status_line(payload: dict[str, Any]) -> None:
    """`payload` is what Claude Code gave the status line command. An idle session repeats old figures."""
    name, context, limits = _name(payload), _object(payload.get("context_window")), _object(payload.get("rate_limits"))
    old, remaining = live.read(name), context.get("remaining_percentage")
    new = {"remaining": remaining, "window": context.get("context_window_size"), "limits": limits, "drawn": time.time()}
    if not old or remaining != old.get("remaining"):
        new["active"] = time.time()
    live.write(name, **old | _identity(payload) | new)
    for window, reading in limits.items():
        if isinstance(reading, dict) and reading != _object(old.get("limits")).get(window):
            subscription.note_window(window, reading.get("used_percentage"), reading.get("resets_at"))


def latest() -> Session | None:
    """The session that was active last, of those that have neither ended nor been idle for long."""
    running = [_session(note) for note in map(live.read, _names()) if not _has_ended(note)]
    recent = [session for session in running if session.active > time.time() - IDLE_SECONDS]
    return max(recent, key=lambda session: session.active, default=None)


def _session(note: dict[str, Any]) -> Session:
    transcript, written = str(note.get("transcript", "")), 0.0
    with suppress(OSError, ValueError):  # A new session has no transcript yet.
        written = os.stat(transcript).st_mtime
    is_current = (_number(note.get("drawn")) or 0) > written - 60
    remaining = _number(note.get("remaining"), most=100) if is_current else None
    return Session(transcript, max(written, _number(note.get("active")) or 0), _number(note.get("window")), remaining)


def _identity(payload: dict[str, Any]) -> dict[str, object]:
    pid, transcript = os.environ.get("CLAUDE_PID", ""), payload.get("transcript_path")
    known: dict[str, object] = {"pid": int(pid)} if pid.isdecimal() else {}
    return known | ({"transcript": os.path.expanduser(transcript)} if isinstance(transcript, str) else {})


def _has_ended(note: dict[str, Any]) -> bool:
    return "pid" in note and not is_alive(note["pid"])


def is_alive(pid: Any) -> bool:
    try:
        os.kill(pid, 0)
    except (OSError, TypeError, OverflowError):  # A process of another user's has only been given the number since.
        return False
    with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:  # In a container, often nothing reaps the dead.
        return not file.read().rpartition(b")")[2].startswith(b" Z")
    return True


def _name(payload: dict[str, Any]) -> str:
    return f"{_FOLDER}/{hashlib.sha256(ascii(payload.get('session_id')).encode()).hexdigest()[:16]}"


def _names() -> list[str]:
    return [f"{_FOLDER}/{file.stem}" for file in (paths.live_dir() / _FOLDER).glob("*.json")]


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _number(value: object, most: float = 1e10) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value <= most else None
