"""What a comparison is given and what it answers, and arithmetic that is safe on any finite reading.

`audit` derives old verdicts again, so the arithmetic of this package must stay the same to the last bit.
"""

import math
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

Pair = tuple[float, float]  # (base, candidate), measured with one seed.

# The confidence of the reported interval: 1% on each side, the same 1% as the promise on false merges.
CONFIDENCE = 0.98
# No noisy gain is kept on fewer pairs. On a machine with two speeds, luck fakes three clean wins in a row once in 64.
FEWEST_PAIRS = 4
# The runs that the counted test may take, unless `max_runs` says otherwise.
COUNTED_RUNS = 26
# The significance level of a test that is applied only once. It is tuned to leave room under 1% for odd noise.
ONE_LOOK = 0.002
# The margin for `or_equal` where `min_effect` is 0: no noisy metric can be shown to lose exactly nothing.
DEFAULT_MARGIN = 0.01
# What one benchmark of a suite may lose, unless `max_regression` says otherwise.
MAX_REGRESSION = 0.05
# Adding a million floats in another order moves the sum by less than this fraction.
JITTER = 1e-12
# This stands for a change from nothing, and keeps every fraction finite.
LARGEST_FRACTION = 1e9

_EXACT_INTEGERS = 2**53  # A float holds every whole number below this exactly.


class Direction(StrEnum):
    """Which way is better."""

    LOWER = "lower"
    HIGHER = "higher"


class Outcome(StrEnum):
    MORE = "more"  # Another pair is needed.
    AHEAD = "ahead"  # A gain is shown in these two checkouts. More pairs are needed, after they have been swapped.
    BETTER = "better"  # A gain is shown, and its estimate reaches `min_effect`.
    NO_WORSE = "no_worse"  # Only with `or_equal`: any loss is shown to be less than the margin.
    BELOW_MIN_EFFECT = "below_min_effect"  # A gain is shown, but it is too small to keep.
    NOT_BETTER = "not_better"  # No gain is shown, and more pairs are not allowed or not worth their cost.
    WORSE = "worse"  # A loss is shown.
    UNDECIDED = "undecided"  # Time or runs ran out with a gain still possible.


class Rule(Struct, frozen=True):
    """What counts as a win. The names of the fields are stored in the log."""

    direction: Direction
    min_effect: float = 0.0  # The smallest gain that is kept, as a fraction of the base.
    max_runs: int = COUNTED_RUNS  # Of base and candidate together.
    or_equal: bool = False  # Also accept a candidate that is shown to lose less than `margin`.
    by_ratio: bool = False  # Positive readings are judged by their log ratios. Verdicts of format 1 were not.
    is_timed: bool = False  # The timed test applies, and not the counted one.
    swapped_at: int = 0  # For the timed test: the pairs that were taken before the checkouts were swapped.
    repeats: int = 0  # How often the same change has been measured before.
    rivals: int = 1  # The benchmarks of a suite, any of which could win by luck.
    max_regression: float = MAX_REGRESSION
    is_cut_short: bool = False  # Time ran out, so the last pair was the last chance.

    @property
    def share_of_risk(self) -> float:
        """The share of the risk that this comparison may take.

        It is 1, 1/4, 1/9, … for each repeat, which add up to less than 1.65 however many there are. Rivals split it.
        """
        return 1 / (self.repeats + 1) ** 2 / self.rivals

    @property
    def max_pairs(self) -> int:
        return self.max_runs // 2

    @property
    def fewest_pairs(self) -> int:
        return min(FEWEST_PAIRS, self.max_pairs)

    @property
    def level(self) -> float:
        """The one-sided significance level of the counted test after each pair.

        Bonferroni's correction would divide by the number of looks. They share most of their data, so their risk
        grows more slowly than that, and the root of their number is enough.
        """
        looks = self.max_pairs - self.fewest_pairs + 1
        return ONE_LOOK * self.share_of_risk / math.sqrt(looks)

    @property
    def margin(self) -> float:
        """The non-inferiority margin: the loss that `or_equal` must rule out, as a fraction of the base."""
        return self.min_effect or DEFAULT_MARGIN


class Decision(Struct, frozen=True):
    """`gain` and `interval` are fractions of the base's size. Positive is better, whatever the direction."""

    outcome: Outcome
    before: float
    after: float
    gain: float | None  # None if the base is 0.
    interval: tuple[float, float] | None  # None also while nothing shows the noise.
    runs: int
    parts: tuple["Part", ...] = ()  # For a suite, whose own figures are those of the geometric mean.


class Part(Struct, frozen=True):
    """One benchmark of a suite. Its outcome is BETTER, WORSE if it lost too much, or else NOT_BETTER."""

    name: str
    decision: Decision
    is_in_doubt: bool  # The next pair should include it.


def alike(one: float, other: float) -> bool:
    """Tells whether two numbers are equal but for float rounding."""
    are_whole = one % 1 == 0 and other % 1 == 0
    if are_whole and abs(one) < _EXACT_INTEGERS:  # These are counts, which have no rounding.
        return one == other
    return math.isclose(one, other, rel_tol=JITTER)


def all_alike(readings: Sequence[float]) -> bool:
    return not readings or alike(min(readings), max(readings))


def unit_of(readings: Sequence[float]) -> float:
    """Returns a power of two near the largest reading. Dividing by it is exact, and squares then stay in range."""
    largest = max((abs(reading) for reading in readings), default=0.0)
    _, exponent = math.frexp(largest)
    return math.ldexp(0.5, exponent)


def advantage(pair: Pair, direction: Direction, unit: float) -> float:
    """Returns by how many `unit`s the candidate is ahead. Dividing first keeps the difference from overflowing."""
    base, candidate = pair
    if alike(base, candidate):
        return 0.0
    if direction == Direction.LOWER:
        return base / unit - candidate / unit
    return candidate / unit - base / unit


def fraction(amount: float, base: float) -> float:
    """Divides `amount` by the size of `base`. The result is finite even where that is 0."""
    if abs(amount) < LARGEST_FRACTION * abs(base):
        return amount / abs(base)
    if amount == 0:
        return 0.0
    return math.copysign(LARGEST_FRACTION, amount)


def mean(values: Sequence[float]) -> float:
    """Returns the arithmetic mean. Unlike `statistics.fmean`, it gives exactly their value if all values are equal."""
    first = values[0]
    return first + math.fsum(value - first for value in values) / len(values)


def variance(values: Sequence[float]) -> float:
    """Returns the sample variance, or 0 for a single value. `statistics.variance` rounds differently."""
    centre = mean(values)
    squares = math.fsum((value - centre) ** 2 for value in values)
    return squares / max(len(values) - 1, 1)
