"""How much context the user's own Claude Code session has left."""

from pathlib import Path

from autoresearchd.claude_code import context_windows, sessions
from autoresearchd.config.schema import Config
from autoresearchd.gate import clock, transcript

_WINDOWS_TOKENS = (200_000, 400_000, 1_000_000)  # The sizes that there are.


def reasons(config: Config) -> list[str]:
    """Why the user's session allows no experiment. Empty if it allows one, or if there is no session."""
    session = sessions.latest()
    if session is None:
        return []
    left = _remaining_pct(session)
    least = config.token_threshold.context_remaining_pct
    if left > least:
        return []
    idle_at = clock.at(session.active + sessions.IDLE_SECONDS)
    when = f"opens when that session is compacted or ends, or {idle_at} if it stays idle"
    return [f"context: {left:g}% left, needs more than {least:g}%; {when}"]


def remaining_pct() -> float:
    session = sessions.latest()
    if session is None:
        return 100
    return _remaining_pct(session)


def _remaining_pct(session: sessions.Session) -> float:
    if session.remaining_pct is not None:
        return session.remaining_pct
    used = transcript.in_use(Path(session.transcript))
    window = _window_tokens(session, used)
    used_share = min(used.tokens, window) / window
    return round(100 * (1 - used_share), 2)


def _window_tokens(session: sessions.Session, used: transcript.InUse) -> float:
    """Take the best-known window that holds what is in use, since a transcript does not say which it has."""
    for window in (session.window_tokens, context_windows.of(used.model), *_WINDOWS_TOKENS):
        if window and window >= used.tokens:
            return window
    return used.tokens
