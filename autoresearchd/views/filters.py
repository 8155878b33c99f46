"""Choosing which experiments to list."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta

from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import one_line
from autoresearchd.log import rows
from autoresearchd.log.words import Reason, Status

_SPAN = re.compile(  # Such as `12h`, `90 minutes` or `2 days ago`.
    r"(?P<amount>\d{1,5}(?:\.\d+)?) ?(?P<unit>m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?: ago)?"
)
_MINUTES_IN = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}  # By a unit's first letter.
_DAYS_AGO = {"today": 0, "yesterday": 1}


def moment(typed: str) -> datetime:
    """Read the value of `--since`, or raise ValueError. A date or a time with no zone is local."""
    text = typed.strip().lower()
    if span := _SPAN.fullmatch(text):
        minutes = float(span["amount"]) * _MINUTES_IN[span["unit"][0]]
        return rows.now() - timedelta(minutes=minutes)
    if text in _DAYS_AGO:
        day = date.today() - timedelta(days=_DAYS_AGO[text])
        return datetime.combine(day, time.min).astimezone()
    try:
        return datetime.fromisoformat(text.upper()).astimezone()
    except (ValueError, OverflowError):
        raise ValueError(
            f"{typed!r} is no time. Write 12h, 3d, today, yesterday, 2026-12-24 or '2026-12-24 22:00'."
        ) from None


def matcher(
    outcomes: Sequence[str], since: datetime | None, logged: list[rows.Experiment]
) -> Callable[[rows.Experiment], bool]:
    """Make the test for `--status` and `--since`. Raises UsageError for a word that is no status or reason."""
    wanted = _words(outcomes)
    if unknown := wanted - _known_words(logged):
        hint = f"Give one of {', '.join(Status)}, or a reason such as not_better."
        raise UsageError(f"{one_line(min(unknown))!r} is no status. {hint}")

    def matches(row: rows.Experiment) -> bool:
        if since and row.time.astimezone() < since:
            return False
        return not wanted or row.status in wanted or row.reason in wanted

    return matches


def _words(outcomes: Sequence[str]) -> set[str]:
    """Split values such as `worse,checks-failed`, and spell the words as the log does."""
    words = set()
    for outcome in outcomes:
        for word in outcome.split(","):
            words.add(word.strip().lower().replace("-", "_"))
    return words


def _known_words(logged: list[rows.Experiment]) -> set[str]:
    known: set[str] = {*Status, *Reason}
    known.remove(Reason.NONE)
    for row in logged:  # A later version may have written words that this one does not have.
        known.update((row.status, row.reason))
    return known
