"""By how much the candidate leads in each pair, and what those leads say together."""

import math
from collections.abc import Sequence

from msgspec import Struct

from autoresearchd.stats import ratios
from autoresearchd.stats.comparison import Direction, Pair, advantage, fraction, mean
from autoresearchd.stats.intervals import ROUNDING, sample_of, trimmed, winsorized_variance
from autoresearchd.stats.student import critical_value

_TRIM_FROM = 8  # Pairs. With fewer, too little is left to judge the noise by.
_TRIM_ONE_IN = 8  # At each end.
_MOST_DEGREES = 200  # Beyond that, Student's t hardly changes, and is slow to compute.
# The precision of the prior in the confidence sequence. With this, it is narrowest for some tens of pairs.
_PRECISION = 0.25


class Leads(Struct, frozen=True):
    """A lead is a log ratio if all readings are positive, and else a difference as a fraction of the base."""

    direction: Direction
    are_ratios: bool
    base: float  # Its typical reading.
    centre: float  # The trimmed mean of the leads.
    spread: float  # Their standard deviation, as it bears on that mean.
    count: int  # Those that are left after trimming.

    def gain(self, lead: float) -> float:
        """Turns a lead into a fraction of the base."""
        if self.are_ratios:
            return ratios.gain_of(lead, self.direction)
        return lead

    def interval(self, risk: float) -> tuple[float, float]:
        """Gains between which the truth stays, however often one looks, except with chance `risk`."""
        return self._around(anytime_radius(self.count, risk))

    def bounds(self, tail: float) -> tuple[float, float]:
        """Student's bounds on the gain, each wrong with chance `tail` if one looks only once."""
        if self.count < 2:
            return self._around(math.inf)
        critical = critical_value(tail, min(self.count - 1, _MOST_DEGREES))
        return self._around(critical / math.sqrt(self.count))

    def _around(self, radius: float) -> tuple[float, float]:
        if radius == math.inf:
            return (-math.inf, math.inf)
        reach = radius * self.spread
        return (self.gain(self.centre - reach), self.gain(self.centre + reach))


def leads_of(pairs: Sequence[Pair], direction: Direction) -> Leads:
    """Works out by how much the candidate leads in the pairs. Spikes are trimmed, as in Tukey and McLaughlin's test."""
    trim = len(pairs) // _TRIM_ONE_IN if len(pairs) >= _TRIM_FROM else 0
    sample = sample_of(pairs, direction)
    level = mean(trimmed(sample.base, trim))
    size = abs(level) or 1.0
    are_ratios = ratios.are_positive(pairs)
    if are_ratios:
        leads = [_log_lead(pair, direction) for pair in pairs]
    else:
        leads = [fraction(gain, size) for gain in sample.gains]

    count = len(pairs) - 2 * trim
    variance = winsorized_variance(leads, trim) * (len(pairs) - 1) / max(count - 1, 1)
    rounding_variance = 2 * ROUNDING * fraction(sample.step, size) ** 2
    return Leads(
        direction=direction,
        are_ratios=are_ratios,
        base=level * sample.unit,
        centre=mean(trimmed(leads, trim)),
        spread=math.sqrt(max(variance, rounding_variance)),
        count=count,
    )


def anytime_radius(count: int, risk: float) -> float:
    """Half the width of a confidence sequence for a mean, in standard deviations of the sample.

    It is the t-test's, with a normal mixture over the effect (Wang and Ramdas, "Anytime-valid t-tests and confidence
    sequences for Gaussian means with unknown variance").
    """
    weight = count + _PRECISION
    shrinkage = (risk**2 * _PRECISION / weight) ** (1 / count)
    room = shrinkage * weight - _PRECISION
    if room <= 0:
        return math.inf
    return math.sqrt(weight * (1 - shrinkage) / room * (count - 1) / count)


def _log_lead(pair: Pair, direction: Direction) -> float:
    base, candidate = pair
    return advantage((math.log(base), math.log(candidate)), direction, unit=1.0)
