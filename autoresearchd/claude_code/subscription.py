"""What Claude Code has told of the subscription's quota. Every reading expires when its window resets."""

import time
from typing import NamedTuple

from autoresearchd.base import live

WEEKLY = "seven_day"
WINDOWS = {"five_hour": "5-hour", WEEKLY: "weekly"}  # Claude Code's names, and those that we show.
WEEK_SECONDS = 7 * 24 * 3600

_LIMIT = "plan-limit"  # The name of its live file.
# No window is longer than a month, so a later reset is a mistake that would close the gate for good.
_LATEST_RESET_SECONDS = 5 * WEEK_SECONDS


class Window(NamedTuple):
    """A period for which the plan allows a certain amount of use."""

    name: str
    remaining_pct: float
    resets: float


class Limit(NamedTuple):
    """The plan is used up: requests are refused, or go on as paid overage."""

    resets: float
    overage: bool


def note_window(name: str, used_pct: object, resets: object) -> None:
    """Note how much of a window is used. The values are as Claude Code gave them, and nonsense is dropped."""
    if name not in WINDOWS or not _is_to_come(resets):
        return
    if isinstance(used_pct, int | float) and used_pct >= 0:
        remaining_pct = round(100 - min(used_pct, 100), 4)
        live.write(_note_name(name), remaining_pct=remaining_pct, resets=resets)


def note_limit(resets: float, *, overage: bool) -> None:
    """Note that the plan is used up, unless a limit that lasts longer is known."""
    known = limit()
    if known and known.resets > resets:
        return
    if _is_to_come(resets):
        live.write(_LIMIT, resets=resets, overage=overage)


def windows() -> list[Window]:
    """The windows that have a reading, and have not reset since."""
    found = []
    for name in WINDOWS:
        reading = live.read(_note_name(name))
        remaining_pct = reading.get("remaining_pct")
        if _is_to_come(reading.get("resets")) and isinstance(remaining_pct, int | float):
            found.append(Window(name, remaining_pct, reading["resets"]))
    return found


def limit() -> Limit | None:
    """The limit that is in force, if the plan is used up."""
    reading = live.read(_LIMIT)
    if not _is_to_come(reading.get("resets")):
        return None
    return Limit(reading["resets"], bool(reading.get("overage")))


def _note_name(window: str) -> str:
    return f"plan-{window}"


def _is_to_come(resets: object) -> bool:
    if not isinstance(resets, int | float):
        return False
    now = time.time()
    return now < resets < now + _LATEST_RESET_SECONDS
