"""What the hook and the status line have seen of the user's Claude Code sessions, in one live file each."""

import os
import time
from contextlib import suppress
from typing import Any, NamedTuple

from autoresearchd.base import live, paths
from autoresearchd.base.text import slug
from autoresearchd.claude_code import context_windows, subscription
from autoresearchd.claude_code.stdin import as_object

IDLE_SECONDS = 30 * 60

_FOLDER = "sessions"
_NAME_LENGTH = 64
_FORGET_SECONDS = subscription.WEEK_SECONDS
_STATUS_LINE_LAG_SECONDS = 60  # By how much the transcript may be newer than a figure that still counts.
_LARGEST_NUMBER = 1e10  # No time and no count of tokens is larger.


class Session(NamedTuple):
    transcript: str
    active: float  # When it last did something.
    window_tokens: float | None
    remaining_pct: float | None  # The status line's figure, unless the transcript has left it behind.


def note_start(payload: dict[str, Any]) -> None:
    """Note a session that starts. `payload` is what Claude Code gave the SessionStart hook."""
    _forget_old_sessions()
    name = _note_name(payload)
    window_tokens = live.read(name).get("window")
    live.write(name, window=window_tokens, active=time.time(), **_identity(payload))


def note_status_line(payload: dict[str, Any]) -> None:
    """Note a session's context and the plan's quota. `payload` is what Claude Code gave the status line command."""
    name = _note_name(payload)
    old = live.read(name)
    if not old:  # No hook has run for this session, and perhaps none ever does.
        _forget_old_sessions()
    context = as_object(payload.get("context_window"))
    limits = as_object(payload.get("rate_limits"))
    note = old | _identity(payload)
    note["remaining"] = context.get("remaining_percentage")
    note["window"] = context.get("context_window_size")
    note["limits"] = limits
    note["drawn"] = time.time()
    if not old or note["remaining"] != old.get("remaining"):  # An idle session is redrawn too, with its old figure.
        note["active"] = time.time()
    live.write(name, **note)
    context_windows.note(as_object(payload.get("model")).get("id"), note["window"])
    _note_changed_limits(limits, as_object(old.get("limits")))


def latest() -> Session | None:
    """The session that was active last, of those that have neither ended nor been idle for long."""
    notes = [live.read(name) for name in _note_names()]
    running = [_session(note) for note in notes if not _has_ended(note)]
    recent = [session for session in running if session.active > time.time() - IDLE_SECONDS]
    return max(recent, key=lambda session: session.active, default=None)


def is_alive(pid: Any) -> bool:
    """Whether a process of this user's runs under `pid`, which may be any value out of a live file."""
    try:
        os.kill(pid, 0)
    except (OSError, TypeError, OverflowError):  # A process of another user's has only been given the number since.
        return False
    return not _is_zombie(pid)  # In a container, often nothing reaps the dead.


def _is_zombie(pid: int) -> bool:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            _, _, after_name = file.read().rpartition(b")")
    except OSError:
        return False
    return after_name.startswith(b" Z")


def _forget_old_sessions() -> None:
    for name in _note_names():
        note = live.read(name)
        if _has_ended(note) or _session(note).active < time.time() - _FORGET_SECONDS:
            with suppress(OSError):
                live.file(name).unlink()


def _note_changed_limits(limits: dict[str, Any], old_limits: dict[str, Any]) -> None:
    """Pass on only what is new. An idle session repeats old figures, which must not replace another's newer ones."""
    for window, reading in limits.items():
        if isinstance(reading, dict) and reading != old_limits.get(window):
            subscription.note_window(window, reading.get("used_percentage"), reading.get("resets_at"))


def _session(note: dict[str, Any]) -> Session:
    transcript = str(note.get("transcript", ""))
    written = _last_written(transcript)
    active = _number(note.get("active")) or 0
    drawn = _number(note.get("drawn")) or 0
    remaining_pct = None
    if drawn > written - _STATUS_LINE_LAG_SECONDS:
        remaining_pct = _number(note.get("remaining"), most=100)
    return Session(transcript, max(written, active), _number(note.get("window")), remaining_pct)


def _last_written(transcript: str) -> float:
    try:
        return os.stat(transcript).st_mtime
    except (OSError, ValueError):  # A new session has no transcript yet.
        return 0.0


def _identity(payload: dict[str, Any]) -> dict[str, object]:
    """The session's pid and transcript, as far as they are known. Claude Code gives the pid in the environment."""
    known: dict[str, object] = {}
    pid = os.environ.get("CLAUDE_PID", "")
    if pid.isdecimal():
        known["pid"] = int(pid)
    transcript = payload.get("transcript_path")
    if isinstance(transcript, str):
        known["transcript"] = os.path.expanduser(transcript)
    return known


def _has_ended(note: dict[str, Any]) -> bool:
    return "pid" in note and not is_alive(note["pid"])


def _note_name(payload: dict[str, Any]) -> str:
    name = slug(str(payload.get("session_id")), _NAME_LENGTH) or "unnamed"
    return f"{_FOLDER}/{name}"


def _note_names() -> list[str]:
    folder = paths.live_dir() / _FOLDER
    return [f"{_FOLDER}/{file.stem}" for file in folder.glob("*.json")]


def _number(value: object, most: float = _LARGEST_NUMBER) -> float | None:
    """The value if it is a number from 0 to `most`, else None."""
    if isinstance(value, int | float) and 0 <= value <= most:
        return value
    return None
