"""The organization's monthly budget: `monthly_usd`, less what the cost report shows, less what it cannot show yet."""

import os
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import msgspec
from msgspec import Struct

from autoresearchd.base import environment, live, locks
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Organization
from autoresearchd.gate import budget, clock
from autoresearchd.log.fold.history import History

_NAME = "cost-report"  # Of the live file, and of the lock that covers it.
_REFRESH_SECONDS = 60
_TRUSTED_SECONDS = 15 * 60  # How long the last reading counts while the report cannot be read.
_LAG_SECONDS = 10 * 60  # The report is said to be about five minutes behind.


class Reading(Struct):
    """The last look at the cost report. All processes share it, so that together they ask at most once a minute."""

    source: str = ""  # A digest of the settings that it was read with.
    tried: float = 0.0
    problem: str = ""  # Why the last try failed, if it did.
    read: float = 0.0  # When a try last succeeded.
    spent_usd: float = 0.0
    last_day: date | None = None  # The latest that it shows.


def reasons(config: Config, history: History) -> list[str]:
    """Why the organization's budget allows no experiment now. Empty if it allows one."""
    organization = config.budget.organization
    if organization is None:
        return []
    reading = _last_reading(organization)
    if not _is_trusted(reading):
        cause = reading.problem or "no answer yet"
        return [f"cost report: cannot be read ({cause}); opens when it can, and is tried every minute"]
    remaining_usd = _budget(organization, reading, history).remaining_usd
    need = budget.shortfall(config, remaining_usd)
    if need is None:
        return []
    when = _when_it_opens(config, organization, reading)
    return [f"budget: ${remaining_usd:.2f} left of the organization's month, {need}; {when}"]


def is_used_up(config: Config, history: History) -> bool:
    """Whether too little of the month's money is left for an experiment. False if the report cannot be read."""
    organization = config.budget.organization
    if organization is None:
        return False
    reading = _last_reading(organization)
    if not _is_trusted(reading):
        return False
    remaining_usd = _budget(organization, reading, history).remaining_usd
    return budget.shortfall(config, remaining_usd) is not None


def month(config: Config, history: History) -> budget.Budget | None:
    """This month's budget, or None unless the report has been read this month."""
    organization = config.budget.organization
    if organization is None:
        return None
    reading = _last_reading(organization)
    if not _is_from_this_month(reading):
        return None
    return _budget(organization, reading, history)


def refresh(config: Config, seconds: float = 10) -> None:
    """Read the report if that is due. It is the gate's only use of the network, and never holds the log's lock."""
    organization = config.budget.organization
    if organization is None:
        return
    with suppress(locks.Taken), locks.hold(_NAME, patience=seconds):
        reading = _last_reading(organization)
        if _is_due(reading):
            _update(reading, organization, seconds)
            live.write(_NAME, **msgspec.to_builtins(reading))


def _budget(organization: Organization, reading: Reading, history: History) -> budget.Budget:
    spent_usd = reading.spent_usd + _unreported_usd(reading, history)
    return budget.Budget.of(organization.monthly_usd, spent_usd, history.reserved_usd())


def _unreported_usd(reading: Reading, history: History) -> float:
    """What we have spent on the days that the reading lacks, and too late to be in its last day."""
    last_day = reading.last_day or _month_start().date() - timedelta(days=1)
    total = sum(usd for day, usd in history.spent_by_utc_day.items() if day > last_day)
    if reading.last_day is None:
        return total
    reported_until = reading.read - _LAG_SECONDS
    for past in history.projects.values():
        for row in past.recent:
            if row.time.timestamp() > reported_until and row.time.astimezone(UTC).date() <= last_day:
                total += max(row.cost_usd, 0.0)
    return total


def _when_it_opens(config: Config, organization: Organization, reading: Reading) -> str:
    left_by_report = round(organization.monthly_usd - reading.spent_usd, budget.DIGITS)
    if budget.shortfall(config, left_by_report):
        return f"opens {clock.at(_next_month_start().timestamp())}"
    return "looks again when the report shows the latest experiments"


def _is_trusted(reading: Reading) -> bool:
    if reading.problem and time.time() - reading.read > _TRUSTED_SECONDS:
        return False
    return _is_from_this_month(reading)


def _is_from_this_month(reading: Reading) -> bool:
    return reading.read >= _month_start().timestamp()


def _is_due(reading: Reading) -> bool:
    age = time.time() - reading.tried
    return age >= _REFRESH_SECONDS or age < 0  # The clock may have been set back.


def _update(reading: Reading, organization: Organization, seconds: float) -> None:
    """Ask for the report, and put the answer or the problem into `reading`."""
    key = _admin_key(organization)
    if not key:
        reading.problem = f"{organization.admin_key_env} is not set: set it in the shell that starts autoresearchd"
        return

    from autoresearchd.gate import cost_report  # httpx is slow to load.

    reading.tried = time.time()
    try:
        report = cost_report.read(organization, key, _month_start(), seconds)
    except cost_report.Unreadable as error:
        reading.problem = str(error)
    else:
        knows_this_month = reading.last_day is not None and reading.last_day >= _month_start().date()
        if report.last_day or not knows_this_month:  # An empty report takes nothing back.
            reading.spent_usd, reading.last_day = report
        reading.read = reading.tried
        reading.problem = ""


def _admin_key(organization: Organization) -> str:
    variable = organization.admin_key_env
    key = os.environ.get(variable) or environment.from_settings().get(variable, "")
    return key.strip()


def _last_reading(organization: Organization) -> Reading:
    """The saved reading, or a blank one if that is damaged or was made with other settings."""
    source = digests.digest(organization.base_url, organization.admin_key_env)
    with suppress(msgspec.ValidationError):
        reading = msgspec.convert(live.read(_NAME), Reading)
        if reading.source == source:
            return reading
    return Reading(source)


def _month_start() -> datetime:
    return datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def _next_month_start() -> datetime:
    in_next_month = _month_start() + timedelta(days=32)
    return in_next_month.replace(day=1)
