"""Choosing which experiments to list."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta

from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import one_line
from autoresearchd.log import rows

_STATUSES = ("keep", "held", "discard", "error", "finding", *rows.TAKEN_BACK)
_REASONS = """improved simpler no_change frozen_path out_of_scope too_large suppression duplicate checks_failed
    metric_error timeout worse not_better guard_failed holdout_failed critic_blocked conflict agent_error rate_limited
    interrupted flaky confirmed disproven inconclusive""".split()
_SPAN = re.compile(r"(\d{1,5}(?:\.\d+)?) ?(m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?: ago)?")
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}


def moment(typed: str) -> datetime:
    """Raises ValueError. A date or a time with no zone is local."""
    text = typed.strip().lower()
    if span := _SPAN.fullmatch(text):
        return rows.now() - timedelta(minutes=float(span[1]) * _MINUTES[span[2][0]])
    if text in ("today", "yesterday"):
        return datetime.combine(date.today() - timedelta(days=text == "yesterday"), time()).astimezone()
    try:
        return datetime.fromisoformat(text.upper()).astimezone()
    except (ValueError, OverflowError):
        raise ValueError(
            f"{typed!r} is no time. Write 12h, 3d, today, yesterday, 2026-12-24 or '2026-12-24 22:00'."
        ) from None


def matcher(
    outcomes: Sequence[str], since: datetime | None, logged: list[rows.Experiment]
) -> Callable[[rows.Experiment], bool]:
    words = {word.strip().lower().replace("-", "_") for outcome in outcomes for word in outcome.split(",")}
    if unknown := words - {*_STATUSES, *_REASONS, *(word for row in logged for word in (row.status, row.reason))}:
        known = f"Give one of {', '.join(_STATUSES)}, or a reason such as not_better."
        raise UsageError(f"{one_line(min(unknown))!r} is no status. {known}")
    return lambda row: (
        bool(not words or words & {row.status, row.reason}) and (not since or row.time.astimezone() >= since)
    )
