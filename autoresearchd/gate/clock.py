"""The hours in which experiments may start, and times as the gate's reasons give them."""

from datetime import date, datetime

from autoresearchd.config.schema import Config


def reasons(config: Config) -> list[str]:
    if not config.hours:
        return []
    (start, end), now = config.hours.split("-"), datetime.now().strftime("%H:%M")
    is_inside = start <= now < end if start < end else not end <= now < start
    return [] if is_inside else [f"hours: experiments start only in {config.hours}; opens at {start}"]


def at(moment: float) -> str:
    local = datetime.fromtimestamp(moment)
    return f"at {local:%H:%M}" if local.date() == date.today() else f"on {local:%a %d %b} at {local:%H:%M}"
