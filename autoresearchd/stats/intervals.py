"""Estimates a candidate's gain from the pairs so far, with a confidence interval around it.

The counted test looks after every pair, through three intervals, which gives luck many chances. `Rule.level` makes each
look strict enough for all of them together to hold the confidence that is reported.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from autoresearchd.stats.comparison import (
    FEWEST_PAIRS,
    Direction,
    Pair,
    Rule,
    advantage,
    alike,
    mean,
    unit_of,
    variance,
)
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.student import critical_value

ROUNDING = 1 / 12  # The variance that rounding adds to a reading, in squared steps: that of a uniform error.
TRIM_FROM = 8  # Pairs. With fewer, too little is left after trimming to judge the noise by.
TRIM_ONE_IN = 5  # Of the readings, at each end: the usual 20% of Yuen's test.


class Sample(Struct, frozen=True):
    """The pairs so far, in multiples of `unit`."""

    direction: Direction
    unit: float
    base: list[float]
    candidate: list[float]
    gains: list[float]  # By how much the candidate is ahead in each pair.
    step: float  # How coarsely the readings may have been rounded.

    @property
    def count(self) -> int:
        return len(self.gains)


class Estimate(Struct, frozen=True):
    """The interval is `gain` ± `reach`. All fields are in the sample's unit."""

    before: float
    after: float
    gain: float
    reach: float

    @property
    def low(self) -> float:
        return self.gain - self.reach

    @property
    def high(self) -> float:
        return self.gain + self.reach


def sample_of(pairs: Sequence[Pair], direction: Direction) -> Sample:
    readings: list[float] = []
    for pair in pairs:
        readings += pair
    unit = unit_of(readings)
    return Sample(
        direction=direction,
        unit=unit,
        base=[base / unit for base, _ in pairs],
        candidate=[candidate / unit for _, candidate in pairs],
        gains=[advantage(pair, direction, unit) for pair in pairs],
        step=_rounding_step(readings, unit),
    )


def estimate_gain(sample: Sample, noise: Noise, rule: Rule) -> Estimate:
    """Returns the narrowest interval that the pairs give. Once a keep is possible, learned noise can only widen it."""
    best = _narrowest_interval(sample, rule.level)
    learned_reach = (noise.reach(sample.count) or 0.0) * abs(best.before)
    if sample.count < rule.fewest_pairs:
        return replace(best, reach=learned_reach or best.reach)
    too_few_to_show_noise = sample.count < FEWEST_PAIRS
    only_ties = best.reach == 0
    if too_few_to_show_noise or only_ties:
        return replace(best, reach=max(best.reach, learned_reach))
    return best


def exact_gain(sample: Sample) -> Estimate:
    """Returns the gain of a metric without noise, whose interval is a single point."""
    return Estimate(mean(sample.base), mean(sample.candidate), mean(sample.gains), reach=0.0)


def _narrowest_interval(sample: Sample, level: float) -> Estimate:
    estimates = [_paired_interval(sample, level)]
    if sample.count >= FEWEST_PAIRS:
        estimates.append(_unpaired_interval(sample, level, trim=0))
    if sample.count >= TRIM_FROM:
        estimates.append(_unpaired_interval(sample, level, trim=sample.count // TRIM_ONE_IN))
    return min(estimates, key=lambda estimate: estimate.reach)


def _paired_interval(sample: Sample, level: float) -> Estimate:
    """Returns the interval of Student's paired t-test.

    It is the narrowest where noise is shared within a pair, as that of a seed or of a drifting machine is.
    """
    if sample.count == 1:
        return replace(exact_gain(sample), reach=math.inf)
    rounding_variance = 2 * ROUNDING * sample.step**2  # Both readings of a pair are rounded.
    gain_variance = max(variance(sample.gains), rounding_variance)
    standard_error = math.sqrt(gain_variance / sample.count)
    reach = critical_value(level, sample.count - 1) * standard_error
    return replace(exact_gain(sample), reach=reach)


def _unpaired_interval(sample: Sample, level: float, trim: int) -> Estimate:
    """Returns the interval of Yuen's test, which drops `trim` readings at each end. Without trimming it is Welch's.

    Where pairing gains nothing, this needs fewer runs than the paired test.
    """
    before = mean(trimmed(sample.base, trim))
    after = mean(trimmed(sample.candidate, trim))
    gain = advantage((before, after), sample.direction, unit=1.0)

    rounding_variance = ROUNDING * sample.step**2
    base_variance = max(winsorized_variance(sample.base, trim), rounding_variance)
    candidate_variance = max(winsorized_variance(sample.candidate, trim), rounding_variance)
    total_variance = base_variance + candidate_variance

    kept = sample.count - 2 * trim
    standard_error = math.sqrt(total_variance * (sample.count - 1) / (kept * (kept - 1)))
    degrees = _welch_degrees(base_variance, total_variance, kept)
    return Estimate(before, after, gain, critical_value(level, degrees) * standard_error)


def _welch_degrees(base_variance: float, total_variance: float, size: int) -> int:
    """Returns the Welch–Satterthwaite degrees of freedom for two sides of one size, rounded down."""
    if total_variance == 0:
        return size - 1
    share = base_variance / total_variance
    return int((size - 1) / (share**2 + (1 - share) ** 2))


def trimmed(readings: Sequence[float], trim: int) -> list[float]:
    return sorted(readings)[trim : len(readings) - trim]


def winsorized_variance(readings: Sequence[float], trim: int) -> float:
    """Returns the variance after each trimmed reading is replaced by the nearest one that is kept."""
    kept = trimmed(readings, trim)
    replacements = [kept[0], kept[-1]] * trim
    return variance(kept + replacements)


def _rounding_step(readings: Sequence[float], unit: float) -> float:
    """Returns the smallest gap between two readings, or 0 if they show that they are not rounded."""
    gaps = [high / unit - low / unit for low, high in pairwise(sorted(readings)) if not alike(low, high)]
    all_differ = len(gaps) == len(readings) - 1
    if all_differ and len(readings) >= 2 * FEWEST_PAIRS:  # Coarse readings would have tied by now.
        return 0.0
    return min(gaps, default=0.0)
