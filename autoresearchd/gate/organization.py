"""The organization's month: `monthly_usd`, less what the cost report shows, less what it cannot show yet."""

import os
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec import Struct

from autoresearchd.base import environment, live, locks
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Organization
from autoresearchd.gate import budget, clock
from autoresearchd.log.fold.history import History

_NAME = "cost-report"
_EVERY = 60
_TRUSTED = 15 * 60
_LAG = 10 * 60  # The report is said to be about five minutes behind.


class Reading(Struct):
    """Shared by all processes, so that together they ask at most once a minute."""

    source: str = ""
    tried: float = 0.0
    problem: str = ""  # Of the last try.
    read: float = 0.0
    spent_usd: float = 0.0


def refresh(config: Config, seconds: float = 10) -> None:
    """Read the report if that is due. It is the gate's only use of the network, and never holds the log's lock."""
    organization = config.budget.organization
    if organization is None:
        return
    with suppress(locks.Taken), locks.hold(_NAME, patience=seconds):
        reading, name = _last(organization), organization.admin_key_env
        if not 0 <= time.time() - reading.tried < _EVERY:
            if key := (os.environ.get(name) or environment.from_settings().get(name, "")).strip():
                _read(reading, organization, key, seconds)
            else:
                reading.problem = f"{name} is not set: set it in the shell that starts autoresearchd"
            live.write(_NAME, **msgspec.structs.asdict(reading))


def month(config: Config, history: History) -> budget.Budget | None:
    """None unless the report has been read this month."""
    organization = config.budget.organization
    if organization is None or (reading := _last(organization)).read < _month_start().timestamp():
        return None
    recent = (row for past in history.projects.values() for row in past.recent)
    unreported = sum(max(row.cost_usd, 0.0) for row in recent if row.time.timestamp() > reading.read - _LAG)
    spent, reserved = round(reading.spent_usd + unreported, budget.DIGITS), round(history.reserved_usd(), budget.DIGITS)
    remaining = max(0.0, round(organization.monthly_usd - spent - reserved, budget.DIGITS))
    return budget.Budget(organization.monthly_usd, spent, reserved, remaining)


def reasons(config: Config, history: History) -> list[str]:
    organization = config.budget.organization
    if organization is None:
        return []
    reading, now = _last(organization), month(config, history)
    if now is None or (reading.problem and time.time() - reading.read > _TRUSTED):
        cause = reading.problem or "no answer yet"
        return [f"cost report: cannot be read ({cause}); opens when it can, and is tried every minute"]
    need = budget.shortfall(config, now.remaining_usd)
    if not need:
        return []
    is_spent = budget.shortfall(config, round(now.limit_usd - reading.spent_usd, budget.DIGITS))
    next_month = (_month_start() + timedelta(days=32)).replace(day=1).timestamp()
    when = f"opens {clock.at(next_month)}" if is_spent else "looks again when the report shows the latest experiments"
    return [f"budget: ${now.remaining_usd:.2f} left of the organization's month, {need}; {when}"]


def _read(reading: Reading, organization: Organization, key: str, seconds: float) -> None:
    from autoresearchd.gate import cost_report  # httpx is slow to load.

    reading.tried = time.time()
    try:
        reading.spent_usd = cost_report.spent_usd(organization, key, _month_start(), seconds)
        reading.read, reading.problem = reading.tried, ""
    except cost_report.Unreadable as error:
        reading.problem = str(error)


def _last(organization: Organization) -> Reading:
    source = digests.digest(organization.base_url, organization.admin_key_env)
    with suppress(msgspec.ValidationError):
        reading = msgspec.convert(live.read(_NAME), Reading)
        if reading.source == source:
            return reading
    return Reading(source)


def _month_start() -> datetime:
    return datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
