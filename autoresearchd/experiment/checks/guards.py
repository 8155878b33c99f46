"""Guards: other numbers that all our merges together may only worsen by so much."""

from collections.abc import Sequence

from autoresearchd.config.schema import Guard
from autoresearchd.stats.comparison import JITTER, LARGEST_FRACTION, Pair
from autoresearchd.stats.sequential import regression


def factor(guard: Guard, pairs: Sequence[Pair]) -> float:
    """By what the candidate multiplies the guarded number. Factors of several merges multiply in turn."""
    worse = regression(pairs, guard.direction)
    ratio = 1 + worse if guard.direction == "lower" else 1 - worse
    if worse < 0 and not 0 < ratio < LARGEST_FRACTION:  # A gain to or from 0 would excuse every later loss.
        return 1.0
    return max(ratio, 0.0)


def cost(guard: Guard, total_factor: float) -> float:
    return total_factor - 1 if guard.direction == "lower" else 1 - total_factor


def holds(guard: Guard, earlier: float, own: float) -> bool:
    """A change that costs nothing itself passes, even if the limit has since been lowered."""
    return cost(guard, own) <= JITTER or cost(guard, earlier * own) <= guard.max_regression + JITTER
