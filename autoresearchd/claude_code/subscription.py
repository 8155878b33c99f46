"""What Claude Code has told of the subscription's quota. Every reading expires when its window resets."""

import time
from typing import NamedTuple

from autoresearchd.base import live

WEEKLY = "seven_day"
WINDOWS = {"five_hour": "5-hour", WEEKLY: "weekly"}
WEEK_SECONDS = 7 * 24 * 3600


class Window(NamedTuple):
    name: str
    remaining_pct: float
    resets: float


class Limit(NamedTuple):
    """The plan is used up: requests are refused, or go on as paid overage."""

    resets: float
    overage: bool


def note_window(name: str, used_pct: object, resets: object) -> None:
    if name in WINDOWS and isinstance(used_pct, int | float) and used_pct >= 0 and _ahead(resets):
        live.write(f"plan-{name}", remaining_pct=round(100 - min(used_pct, 100), 4), resets=resets)


def note_limit(resets: float, *, overage: bool) -> None:
    known = limit()
    if _ahead(resets) and (known is None or resets >= known.resets):
        live.write("plan-limit", resets=resets, overage=overage)


def windows() -> list[Window]:
    readings = {name: live.read(f"plan-{name}") for name in WINDOWS}
    return [
        Window(name, reading["remaining_pct"], reading["resets"])
        for name, reading in readings.items()
        if _ahead(reading.get("resets")) and isinstance(reading.get("remaining_pct"), int | float)
    ]


def limit() -> Limit | None:
    reading = live.read("plan-limit")
    return Limit(reading["resets"], bool(reading.get("overage"))) if _ahead(reading.get("resets")) else None


def _ahead(resets: object) -> bool:
    """No window is longer than a month, so a later time is a mistake that would close the gate for good."""
    return isinstance(resets, int | float) and time.time() < resets < time.time() + 5 * WEEK_SECONDS
