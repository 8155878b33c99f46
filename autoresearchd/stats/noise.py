"""Learns a project's noise from its earlier readings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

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

CONSTANT_READINGS = 6  # Identical readings of one base before the metric counts as constant.
SPIKE = 3.0  # In median sizes, which is 2 standard deviations. Anything larger counts as only this large.
SPIKES_FROM = 6  # Residuals. Among fewer, a large one may well be the normal size.
SHARED_VARIANCE = 0.003  # Pairing leaves so little of independent noise in 3 of 1,000 comparisons of three pairs.

# A sequential test's power has no closed form. These three are fitted, and benchmarks/verdict.py checks them.
DETECTED_ERRORS = 5.35  # Standard errors, of a comparison that uses all its runs.
WITH_UNPAIRED = 0.92  # With few runs the critical value takes over: times this,
PAIRED_ONLY = 1.32  # or times this where there are too few for the unpaired interval.
FOUR_IN_FIVE = 0.84  # Standard errors by which a gain must pass `min_effect` for 80% of its estimates to pass too.


@dataclass(frozen=True)
class Readings:
    """One earlier comparison, in time order. Sides of equal length are pairs; others are single runs."""

    tree: str
    base: tuple[float, ...]
    candidate: tuple[float, ...]
    same: bool = False  # Both sides ran the base.


@dataclass(frozen=True)
class Noise:
    """Standard deviations as fractions of the metric, None where unknown."""

    relative: float | None = None  # Of one run.
    constant: bool = False
    paired: float | None = None  # Of the difference within a pair.
    degrees: int = 0  # Of freedom, behind `of_difference`.
    shared: bool = False  # Noise was seen to cancel within pairs, as it does when the seed decides the reading.

    @property
    def of_difference(self) -> float | None:
        """From pairs if there were any, or else from single runs."""
        if self.paired is None and self.relative is not None:
            return self.relative * math.sqrt(2)
        return self.paired

    def reach(self, pairs: float) -> float | None:
        """Half the width of the interval around a mean of so many differences, going by history alone."""
        if self.of_difference is None:
            return None
        return critical_value((1 - CONFIDENCE) / 2, max(self.degrees, 1)) * self.of_difference / math.sqrt(pairs)


def learn_noise(history: Sequence[Readings]) -> Noise:
    """Only variation within one version of the code counts, so real gains and losses are not taken for noise."""
    bases = _base_readings(history)
    series = bases + [list(readings.candidate) for readings in history if not readings.same]
    comparisons = [readings for readings in history if len(readings.base) == len(readings.candidate) > 0]
    of_runs = [step for readings in series for step in _steps(readings)]
    of_pairs = [residual for readings in comparisons for residual in _residuals(readings)]
    return Noise(
        relative=_deviation(of_runs),
        constant=any(len(base) >= CONSTANT_READINGS for base in bases) and all(map(all_alike, series)),
        paired=_deviation(of_pairs),
        degrees=len(of_pairs or of_runs),
        shared=any(map(_cancels, comparisons)),
    )


def detectable_gain(noise: Noise, rule: Rule) -> float | None:
    """The smallest gain, as a fraction of the metric, that is kept about 80% of the time."""
    if noise.constant:
        return rule.min_effect
    if noise.of_difference is None:
        return None
    critical = critical_value(rule.level, rule.max_pairs - 1)
    errors = max(DETECTED_ERRORS, critical * (PAIRED_ONLY if rule.max_pairs < FEWEST_PAIRS else WITH_UNPAIRED))
    past_noise = errors * noise.of_difference / math.sqrt(rule.max_pairs)
    past_min_effect = rule.min_effect + FOUR_IN_FIVE * noise.of_difference / math.sqrt(rule.fewest_pairs)
    return max(past_noise, past_min_effect)


def _base_readings(history: Iterable[Readings]) -> list[list[float]]:
    """Every reading of each base, in time order."""
    by_tree: dict[str, list[float]] = defaultdict(list)
    for readings in history:
        by_tree[readings.tree] += readings.base + (readings.candidate if readings.same else ())
    return list(by_tree.values())


def _steps(readings: Sequence[float]) -> list[float]:
    """Changes from one reading to the next, scaled to one run's noise. Slow drift hardly shows in them."""
    unit = unit_of(readings)
    level = mean([reading / unit for reading in readings]) if readings else 0.0
    if not level:
        return []
    return [fraction(advantage(step, Direction.LOWER, unit), level) / math.sqrt(2) for step in pairwise(readings)]


def _residuals(readings: Readings) -> list[float]:
    """The differences within pairs, less the candidate's true effect, which costs the first of them."""
    base, differences = _scaled(readings)
    level = mean(base)
    if not level:
        return []
    if not readings.same:  # Helmert's contrasts: independent, and each as noisy as one difference.
        differences = [
            (differences[n] - mean(differences[:n])) * math.sqrt(n / (n + 1)) for n in range(1, len(differences))
        ]
    return [fraction(difference, level) for difference in differences]


def _cancels(readings: Readings) -> bool:
    base, differences = _scaled(readings)
    return (
        len(base) >= 3 and not all_alike(readings.base) and variance(differences) < SHARED_VARIANCE * 2 * variance(base)
    )


def _scaled(readings: Readings) -> tuple[list[float], list[float]]:
    """The base's readings and the differences within pairs, in one unit."""
    unit = unit_of(readings.base + readings.candidate)
    pairs = zip(readings.base, readings.candidate, strict=True)
    return [reading / unit for reading in readings.base], [advantage(pair, Direction.LOWER, unit) for pair in pairs]


def _deviation(residuals: Sequence[float]) -> float | None:
    """The root mean square, with spikes cut down. Ties are left out of the median, which they would pull to 0."""
    if not residuals:
        return None
    sizes = [abs(residual) for residual in residuals if residual]
    limit = SPIKE * median(sizes) if len(sizes) >= SPIKES_FROM else math.inf
    return math.sqrt(math.fsum(min(size, limit) ** 2 for size in sizes) / len(residuals))
