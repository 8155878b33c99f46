"""The hours in which experiments may start, and times as the gate's reasons give them."""

from datetime import date, datetime

from autoresearchd.config.schema import Config


def reasons(config: Config) -> list[str]:
    """Why the time of day allows no experiment. Empty if it allows one."""
    if not config.hours:
        return []
    start, end = config.hours.split("-")
    if _is_now_between(start, end):
        return []
    return [f"hours: experiments start only in {config.hours}; opens at {start}"]


def at(moment: float) -> str:
    """Name a moment in local time, with its day unless that is today."""
    local = datetime.fromtimestamp(moment)
    if local.date() == date.today():
        return f"at {local:%H:%M}"
    return f"on {local:%a %d %b} at {local:%H:%M}"


def _is_now_between(start: str, end: str) -> bool:
    now = datetime.now().strftime("%H:%M")
    if start < end:
        return start <= now < end
    return now >= start or now < end  # The hours span midnight.
