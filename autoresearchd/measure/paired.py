"""The paired loop: both sides run with one seed, again and again, until a stopping rule has enough."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from autoresearchd.log import wording
from autoresearchd.log.records import Sample, pairs_of
from autoresearchd.log.words import Side
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.runner import RunFailed, new_seed
from autoresearchd.measure.scanner import MetricError
from autoresearchd.measure.sides import CANDIDATE_FIRST, Sides
from autoresearchd.stats.comparison import Decision, Outcome
from autoresearchd.stats.stopping import StoppingRule

_SHORTEST_SLEEP_SECONDS = 2.0
_MOST_SLEEPS = 10

T = TypeVar("T")


class ClockJumps(MetricError):
    """No reading can be trusted, through no fault of the metric."""


def measure(
    sides: Sides,
    meter: Meter,
    rule: StoppingRule,
    samples: list[Sample],
    *,
    step: str = "pair",
    shows_gain: bool = False,
) -> Decision:
    """Take pairs until `rule` decides. They are added to `samples` one by one, and so outlast a run that fails."""
    for side in CANDIDATE_FIRST:
        sides.prepare(side)
    orders = sides.orders()
    so_far = ""
    while True:
        sides.report(f"{step} {len(samples) // 2 + 1}{so_far}")
        samples += awake(partial(_pair, sides, meter, next(orders)))
        decision = rule(pairs_of(samples))
        if decision.outcome != Outcome.MORE:
            return decision
        if shows_gain and decision.gain is not None:
            so_far = f", so far {wording.percent(decision.gain)}"


def warm_up(sides: Sides, meter: Meter, which: Sequence[Side] = CANDIDATE_FIRST) -> None:
    """Run each side once, and throw the reading away. The candidate goes first, as many fail their first run."""
    seed = new_seed()
    for side in which:
        sides.prepare(side)
        sides.report(f"warming up the {side}")
        sides.sample(side, meter, seed)


def awake(take_readings: Callable[[], T]) -> T:
    """Take the readings again if the machine slept meanwhile. A clock that keeps jumping ends that in RunFailed."""
    for _ in range(_MOST_SLEEPS):
        before = _seconds_slept()
        readings = take_readings()
        if abs(_seconds_slept() - before) < _SHORTEST_SLEEP_SECONDS:
            return readings
    cause = f"the machine slept, or its clock jumped, during {_MOST_SLEEPS} measurements in a row"
    raise RunFailed(Side.BASE, ClockJumps(cause))


def _pair(sides: Sides, meter: Meter, order: Sequence[Side]) -> list[Sample]:
    seed = new_seed()
    return [sides.sample(side, meter, seed) for side in order]


def _seconds_slept() -> float:
    """While the machine sleeps, the wall clock goes on and the monotonic one stands still."""
    return time.time() - time.monotonic()
