"""Student's t distribution, for whole degrees of freedom. The standard library has none."""

import math
from functools import lru_cache

_BISECTIONS = 60  # So many halvings of a quarter turn are finer than a float can tell apart.


@lru_cache(maxsize=4096)
def critical_value(tail: float, degrees: int) -> float:
    """Returns the `t` that is exceeded with chance `tail`, which is at most one half.

    It bisects the angle for which t = √degrees × tan(angle), as the angle is bounded while t is not.
    """
    low = 0.0
    high = math.pi / 2
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if upper_tail(_t_at(middle, degrees), degrees) > tail:
            low = middle
        else:
            high = middle
    return _t_at(high, degrees)


def upper_tail(t: float, degrees: int) -> float:
    """Returns the chance that the statistic exceeds `t`, by the finite series for the integral of a cosine power."""
    angle = math.atan(t / math.sqrt(degrees))
    # `central` is the chance that the statistic lies between -t and t.
    if degrees % 2 == 0:
        central = math.sin(angle) * _cosine_series(angle, 0, degrees)
    else:
        central = (angle + math.sin(angle) * _cosine_series(angle, 1, degrees)) * 2 / math.pi
    return (1 - central) / 2


def _cosine_series(angle: float, first_power: int, degrees: int) -> float:
    """Sums 1 + (1/2) cos² + (1·3)/(2·4) cos⁴ + …, or cos + (2/3) cos³ + …, up to the power `degrees` - 2."""
    cosine = math.cos(angle)
    term = cosine**first_power
    total = 0.0
    for power in range(first_power, degrees - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    return total


def _t_at(angle: float, degrees: int) -> float:
    return math.sqrt(degrees) * math.tan(angle)
