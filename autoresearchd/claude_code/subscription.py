"""What Claude Code has told of the subscription's quota. Every reading expires when its window resets."""

import time
from typing import NamedTuple

from autoresearchd.base import live, paths

WEEKLY = "seven_day"
WINDOWS = {"five_hour": "5-hour", WEEKLY: "weekly"}  # Claude Code's names, and those that we show.
WEEK_SECONDS = 7 * 24 * 3600

_LIMIT = "plan-limit"  # The name of the live file, for a limit on all models.
_ONE_MODELS_WEEK = f"{WEEKLY}_"  # As in `seven_day_opus`.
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
    model: str = ""  # The only one that it binds. Empty if it binds all.


def note_window(name: str, used_pct: object, resets: object) -> None:
    """Note how much of a window is used. The values are as Claude Code gave them, and nonsense is dropped."""
    if name not in WINDOWS or not is_to_come(resets):
        return
    if isinstance(used_pct, int | float) and used_pct >= 0:
        remaining_pct = round(100 - min(used_pct, 100), 4)
        live.write(_note_name(name), remaining_pct=remaining_pct, resets=resets)


def note_limit(kind: str, model: str, resets: float, *, overage: bool) -> None:
    """Note that a limit is reached. `kind` is Claude Code's name for it, and `model` the one that was asked for."""
    if not is_to_come(resets):
        return
    if not kind.startswith(_ONE_MODELS_WEEK):
        _keep(_LIMIT, Limit(resets, overage))
        return
    family = kind.removeprefix(_ONE_MODELS_WEEK)
    reached = Limit(resets, overage, model or family)
    _keep(_models_limit(family), reached)
    _keep(_models_limit(model), reached)  # Its name need not show its family: it may be the default.


def windows() -> list[Window]:
    """The windows that have a reading, and have not reset since."""
    found = []
    for name in WINDOWS:
        reading = live.read(_note_name(name))
        remaining_pct = reading.get("remaining_pct")
        if is_to_come(reading.get("resets")) and isinstance(remaining_pct, int | float):
            found.append(Window(name, remaining_pct, reading["resets"]))
    return found


def limit(model: str) -> Limit | None:
    """Of the limits that bind a model, the one that lasts longest. An empty name stands for the default model."""
    families = model.partition("[")[0].split("-")  # One of these words is, as in `claude-opus-5[1m]`.
    names = [_LIMIT, _models_limit(model), *map(_models_limit, families)]
    in_force = [found for name in names if (found := _read_limit(name))]
    return max(in_force, key=lambda each: each.resets, default=None)


def is_to_come(resets: object) -> bool:
    if not isinstance(resets, int | float):
        return False
    now = time.time()
    return now < resets < now + _LATEST_RESET_SECONDS


def _keep(name: str, reached: Limit) -> None:
    """Write a limit down, unless one that lasts longer is known."""
    known = _read_limit(name)
    if known is None or known.resets <= reached.resets:
        live.write(name, **reached._asdict())


def _read_limit(name: str) -> Limit | None:
    reading = live.read(name)
    if not is_to_come(reading.get("resets")):
        return None
    return Limit(reading["resets"], bool(reading.get("overage")), str(reading.get("model", "")))


def _models_limit(model: str) -> str:
    return f"{_LIMIT}-{paths.tag(model)}"


def _note_name(window: str) -> str:
    return f"plan-{window}"
