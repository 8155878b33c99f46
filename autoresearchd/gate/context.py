"""How much context the user's own Claude Code session has left."""

from pathlib import Path

from autoresearchd.claude_code import sessions
from autoresearchd.config.schema import Config
from autoresearchd.gate import clock, transcript

_USUAL_WINDOW_TOKENS = 200_000
_LARGE_WINDOW_TOKENS = 1_000_000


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
    used = transcript.tokens_in_use(Path(session.transcript))
    window = session.window_tokens or _guess_window(used)
    used_share = min(used, window) / window
    return round(100 * (1 - used_share), 2)


def _guess_window(used_tokens: int) -> int:
    """Take the smallest window that holds what is in use, since a transcript does not say which it has."""
    if used_tokens <= _USUAL_WINDOW_TOKENS:
        return _USUAL_WINDOW_TOKENS
    return _LARGE_WINDOW_TOKENS
