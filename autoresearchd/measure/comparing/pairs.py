"""Taking one pair: a run of each side with one seed, in turn or together. A run that fails alone raises RunFailed."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from autoresearchd.log.records import Sample
from autoresearchd.log.words import Side
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.runner import RunFailed, new_seed
from autoresearchd.measure.scanner import MetricError
from autoresearchd.measure.sides import CANDIDATE_FIRST, Sides
from autoresearchd.process import sharing
from autoresearchd.workspace.failure import CommandFailed

_SHORTEST_SLEEP_SECONDS = 2.0
_MOST_SLEEPS = 10

# Two copies may wait for each other for ever. So together they get this many times as long as a run alone, and a bit.
_PATIENCE_FACTOR = 20
_PATIENCE_SECONDS = 10

T = TypeVar("T")


class ClockJumps(MetricError):
    """No reading can be trusted, through no fault of the metric."""


class CannotShare(Exception):
    """The sides have to run in turn, for the reason given. That says nothing against either."""


class Clash(CannotShare):
    def __init__(self) -> None:
        super().__init__("two copies fail when they run at once")


def in_turn(sides: Sides, meter: Meter, order: Sequence[Side]) -> list[Sample]:
    def take() -> list[Sample]:
        seed = new_seed()
        return [sides.sample(side, meter, seed) for side in order]

    return awake(take)


def together(sides: Sides, meter: Meter, order: Sequence[Side], alone: Sequence[Sample], tries: int) -> list[Sample]:
    """Take one pair with both runs at once on one core.

    `alone` are earlier runs, which show how long one takes. Raises Clash if all `tries` fail.
    """
    longest = max(sample.usage.wall for sample in alone if sample.usage)

    def take() -> list[Sample]:
        seed = new_seed()
        runs = [partial(meter.read, sides.worktree(side), seed) for side in order]
        readouts = sharing.together(runs, seconds=_PATIENCE_FACTOR * longest + _PATIENCE_SECONDS)
        return [
            Sample(side=side, seed=seed, value=readout.metric, benchmarks=readout.benchmarks)
            for side, readout in zip(order, readouts, strict=True)
        ]

    for _ in range(tries):
        try:
            return awake(take)
        except (CommandFailed, MetricError):
            continue
    raise Clash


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


def _seconds_slept() -> float:
    """While the machine sleeps, the wall clock goes on and the monotonic one stands still."""
    return time.time() - time.monotonic()
