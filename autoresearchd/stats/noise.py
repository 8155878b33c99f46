"""Learns a project's noise from its earlier readings, and says how small a gain can be told from it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from msgspec import Struct

from autoresearchd.stats.comparison import (
    CONFIDENCE,
    FEWEST_PAIRS,
    Direction,
    Rule,
    advantage,
    all_alike,
    fraction,
    mean,
    unit_of,
    variance,
)
from autoresearchd.stats.student import critical_value

CONSTANT_READINGS = 6  # After so many identical readings of one base, the metric counts as constant.
SPIKE = 3.0  # A residual counts as at most so many times the median size, which is 2 standard deviations.
SPIKES_FROM = 6  # Among fewer residuals than this, a large one may well be the normal size.
SHARED_VARIANCE = 0.003  # Pairing leaves so little of independent noise in 3 of 1,000 comparisons of three pairs.
SHARED_FROM = 3  # Fewer pairs than this cannot show that noise cancels.

# A sequential test's power has no closed form. These three are fitted, and benchmarks/verdict.py checks them.
DETECTED_ERRORS = 5.35  # A gain of so many standard errors is detected, by a comparison that uses all its runs.
WITH_UNPAIRED = 0.92  # With few runs it takes more: this multiple of the critical value,
PAIRED_ONLY = 1.32  # or this one, where there are too few runs for the unpaired interval.

# The normal distribution's 80% quantile. If a gain passes `min_effect` by so many standard errors, so do 80% of its
# estimates.
FOUR_IN_FIVE = 0.84


class Readings(Struct, frozen=True):
    """One earlier comparison, in time order. Sides of equal length are pairs; others are single runs."""

    tree: str  # The version of the code that was the base.
    base: tuple[float, ...]
    candidate: tuple[float, ...]
    same: bool = False  # Both sides ran the base.

    @property
    def is_paired(self) -> bool:
        return bool(self.base) and len(self.base) == len(self.candidate)


class Noise(Struct, frozen=True):
    """Standard deviations as fractions of the metric, or None where unknown. The fields' names are stored in files."""

    relative: float | None = None  # The standard deviation of one run.
    constant: bool = False  # The metric was never seen to vary.
    paired: float | None = None  # The standard deviation of the difference within a pair.
    degrees: int = 0  # The degrees of freedom behind `of_difference`.
    shared: bool = False  # Noise was seen to cancel within pairs, as it does when the seed decides the reading.

    @property
    def of_difference(self) -> float | None:
        """The standard deviation of the difference between two runs, from pairs if there were any."""
        if self.paired is None and self.relative is not None:
            return self.relative * math.sqrt(2)  # The variances of two independent runs add up.
        return self.paired

    def reach(self, pairs: float) -> float | None:
        """Returns half the width of Student's interval around a mean of so many differences, by history alone."""
        if self.of_difference is None:
            return None
        tail = (1 - CONFIDENCE) / 2
        critical = critical_value(tail, max(self.degrees, 1))
        return critical * self.of_difference / math.sqrt(pairs)


def learn_noise(history: Sequence[Readings]) -> Noise:
    """Pools the variation within each version of the code, so that real gains and losses are not taken for noise."""
    bases = _readings_of_each_base(history)
    candidates = [list(readings.candidate) for readings in history if not readings.same]
    versions = bases + candidates
    comparisons = [readings for readings in history if readings.is_paired]

    run_residuals = []
    for version in versions:
        run_residuals += _successive_differences(version)
    pair_residuals = []
    for comparison in comparisons:
        pair_residuals += _pair_residuals(comparison)

    has_long_base = any(len(base) >= CONSTANT_READINGS for base in bases)
    return Noise(
        relative=_robust_deviation(run_residuals),
        constant=has_long_base and all(all_alike(version) for version in versions),
        paired=_robust_deviation(pair_residuals),
        degrees=len(pair_residuals) or len(run_residuals),
        shared=any(_noise_cancels(comparison) for comparison in comparisons),
    )


def detectable_gain(noise: Noise, rule: Rule) -> float | None:
    """Returns the minimum detectable effect: the smallest gain, as a fraction, that is kept about 80% of the time."""
    if noise.constant:
        return rule.min_effect
    if noise.of_difference is None:
        return None
    past_noise = _standard_errors_needed(rule) * noise.of_difference / math.sqrt(rule.max_pairs)
    past_min_effect = rule.min_effect + FOUR_IN_FIVE * noise.of_difference / math.sqrt(rule.fewest_pairs)
    return max(past_noise, past_min_effect)


def _standard_errors_needed(rule: Rule) -> float:
    critical = critical_value(rule.level, rule.max_pairs - 1)
    if rule.max_pairs < FEWEST_PAIRS:
        return max(DETECTED_ERRORS, critical * PAIRED_ONLY)
    return max(DETECTED_ERRORS, critical * WITH_UNPAIRED)


def _readings_of_each_base(history: Iterable[Readings]) -> list[list[float]]:
    by_tree: dict[str, list[float]] = defaultdict(list)
    for readings in history:
        by_tree[readings.tree] += readings.base
        if readings.same:
            by_tree[readings.tree] += readings.candidate
    return list(by_tree.values())


def _successive_differences(readings: Sequence[float]) -> list[float]:
    """Returns the changes from one reading to the next, as fractions of the mean, each as noisy as one run.

    Their mean square is von Neumann's estimate of the variance, in which slow drift hardly shows.
    """
    if not readings:
        return []
    unit = unit_of(readings)
    level = mean([reading / unit for reading in readings])
    if level == 0:
        return []
    changes = [advantage(neighbours, Direction.LOWER, unit) for neighbours in pairwise(readings)]
    return [fraction(change, level) / math.sqrt(2) for change in changes]


def _pair_residuals(readings: Readings) -> list[float]:
    """Returns the differences within pairs, less the candidate's true effect, as fractions of the base's mean."""
    base, differences = _base_and_differences(readings)
    level = mean(base)
    if level == 0:
        return []
    if not readings.same:
        differences = _helmert_contrasts(differences)
    return [fraction(difference, level) for difference in differences]


def _helmert_contrasts(values: list[float]) -> list[float]:
    """Compares each value with the mean of those before it, which removes their unknown mean and costs one value.

    The results are independent of each other, and each is as noisy as one value.
    """
    contrasts = []
    for earlier in range(1, len(values)):
        departure = values[earlier] - mean(values[:earlier])
        contrasts.append(departure * math.sqrt(earlier / (earlier + 1)))
    return contrasts


def _noise_cancels(readings: Readings) -> bool:
    """Tells whether the differences within pairs vary far less than they would if the runs were independent."""
    if len(readings.base) < SHARED_FROM or all_alike(readings.base):
        return False
    base, differences = _base_and_differences(readings)
    # The difference of two independent runs has twice the variance of one.
    return variance(differences) < SHARED_VARIANCE * 2 * variance(base)


def _base_and_differences(readings: Readings) -> tuple[list[float], list[float]]:
    """Returns the base's readings and the differences within pairs, in one unit."""
    unit = unit_of(readings.base + readings.candidate)
    pairs = zip(readings.base, readings.candidate, strict=True)
    base = [reading / unit for reading in readings.base]
    differences = [advantage(pair, Direction.LOWER, unit) for pair in pairs]
    return base, differences


def _robust_deviation(residuals: Sequence[float]) -> float | None:
    """Returns the root mean square of the residuals, after winsorizing their spikes."""
    if not residuals:
        return None
    sizes = [abs(residual) for residual in residuals if residual != 0]  # Ties would pull the median to 0.
    if len(sizes) >= SPIKES_FROM:
        limit = SPIKE * median(sizes)
        sizes = [min(size, limit) for size in sizes]
    return math.sqrt(math.fsum(size**2 for size in sizes) / len(residuals))
