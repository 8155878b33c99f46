"""What a comparison is given and what it answers, and arithmetic that is safe on any finite reading."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

Pair = tuple[float, float]  # (base, candidate), measured with one seed.


class Direction(StrEnum):
    """Which way is better."""

    LOWER = "lower"
    HIGHER = "higher"


class Outcome(StrEnum):
    MORE = "more"  # Another pair is needed.
    BETTER = "better"
    NO_WORSE = "no_worse"
    BELOW_MIN_EFFECT = "below_min_effect"
    NOT_BETTER = "not_better"
    WORSE = "worse"


CONFIDENCE = 0.98  # Of the interval: 1% on each side, the same 1% as the promise on false merges.
FEWEST_PAIRS = 4  # On a machine with two speeds, luck alone fakes three clean wins in a row once in 64.
ONE_LOOK = 0.002  # The level of a test that is applied only once. Tuned to leave room under 1% for odd noise.
JITTER = 1e-12  # Adding a million floats in another order moves the sum by less than this fraction.
LARGEST_FRACTION = 1e9  # Stands for a change from nothing, and keeps every fraction finite.
DEFAULT_MARGIN = 0.01  # For `or_equal` where `min_effect` is 0: no noisy metric can be shown to lose exactly nothing.


@dataclass(frozen=True)
class Rule:
    """What counts as a win. `or_equal` also accepts a candidate that is shown to lose less than `margin`."""

    direction: Direction
    min_effect: float = 0.0
    max_runs: int = 26
    or_equal: bool = False

    @property
    def max_pairs(self) -> int:
        return self.max_runs // 2

    @property
    def fewest_pairs(self) -> int:
        return min(FEWEST_PAIRS, self.max_pairs)

    @property
    def level(self) -> float:
        """Of the test after each pair. Looks share most of their data, so their risk grows slower than their number."""
        return ONE_LOOK / math.sqrt(self.max_pairs - self.fewest_pairs + 1)

    @property
    def margin(self) -> float:
        return self.min_effect or DEFAULT_MARGIN


@dataclass(frozen=True)
class Decision:
    """`gain` and `interval` are fractions of the base's size. Positive is better, whatever the direction."""

    outcome: Outcome
    before: float
    after: float
    gain: float | None
    interval: tuple[float, float] | None
    runs: int


def alike(one: float, other: float) -> bool:
    """Equal but for float rounding. Whole numbers that a float holds exactly are counts, and have none."""
    if one % 1 == 0 and other % 1 == 0 and abs(one) < 2**53:
        return one == other
    return math.isclose(one, other, rel_tol=JITTER)


def all_alike(readings: Sequence[float]) -> bool:
    return not readings or alike(min(readings), max(readings))


def unit_of(readings: Sequence[float]) -> float:
    """A power of two near the largest reading. Dividing by it is exact, and squares then stay in range."""
    return math.ldexp(0.5, math.frexp(max(map(abs, readings), default=0.0))[1])


def advantage(pair: Pair, direction: Direction, unit: float) -> float:
    """By how many `unit`s the candidate is ahead."""
    base, candidate = pair
    if alike(base, candidate):
        return 0.0
    return base / unit - candidate / unit if direction == "lower" else candidate / unit - base / unit


def fraction(amount: float, base: float) -> float:
    """`amount` over the size of `base`, finite even where that is 0."""
    if abs(amount) < LARGEST_FRACTION * abs(base):
        return amount / abs(base)
    return math.copysign(LARGEST_FRACTION, amount) if amount else 0.0


def mean(values: Sequence[float]) -> float:
    """Taken from the first value, so that the mean of equal values is exactly that value."""
    return values[0] + math.fsum(value - values[0] for value in values) / len(values)


def variance(values: Sequence[float]) -> float:
    """The sample variance, or 0 for a single value."""
    centre = mean(values)
    return math.fsum((value - centre) ** 2 for value in values) / max(len(values) - 1, 1)
