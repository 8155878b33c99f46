"""Student's t distribution, for whole degrees of freedom."""

import math
from functools import lru_cache

HALVINGS = 60  # Of a quarter turn: finer than a float can tell apart.


def upper_tail(t: float, degrees: int) -> float:
    """The chance that the statistic exceeds `t`, from the finite series for the integral of a cosine's power."""
    angle = math.atan(t / math.sqrt(degrees))
    cosine = math.cos(angle)
    odd = degrees % 2
    term, series = cosine**odd, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    central = math.sin(angle) * series
    return (1 - ((angle + central) * 2 / math.pi if odd else central)) / 2


@lru_cache(maxsize=4096)
def critical_value(tail: float, degrees: int) -> float:
    """The `t` that is exceeded with chance `tail`, which is at most one half."""
    low, high = 0.0, math.pi / 2
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        if upper_tail(math.sqrt(degrees) * math.tan(middle), degrees) > tail:
            low = middle
        else:
            high = middle
    return math.sqrt(degrees) * math.tan(high)
