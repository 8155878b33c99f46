"""Decides, after each pair of runs, whether to keep the candidate, give it up, or measure another pair."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from statistics import median

from autoresearchd.stats.comparison import (
    FEWEST_PAIRS,
    Decision,
    Direction,
    Outcome,
    Pair,
    Rule,
    advantage,
    alike,
    all_alike,
    fraction,
    mean,
    unit_of,
    variance,
)
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.student import critical_value

CONSTANT_PAIRS = 2  # The second pair shows that the candidate is constant too.
ROUNDING = 1 / 12  # The variance that rounding adds to a reading, in squared steps.
TRIM_FROM = 8  # Pairs. With fewer, too little is left after trimming to judge the noise by.
TRIM_ONE_IN = 5  # Readings dropped at each end: the usual 20% of Yuen's test.
PACE = 3.2  # Over the root of `max_pairs`: the gain, in deviations, that a candidate must keep up to stay in.
GRACE = 0.28  # Times the root of `max_pairs`: how many deviations it may fall behind that pace in total.
STEADY = 3.0  # A t statistic above which the candidate's own pairs overrule what history says of the noise.


@dataclass(frozen=True)
class _Sample:
    """The pairs so far, in multiples of `unit`."""

    direction: Direction
    unit: float
    base: list[float]
    candidate: list[float]
    gains: list[float]
    step: float  # How coarse the readings may be: the smallest gap between two of them.


@dataclass(frozen=True)
class _Estimate:
    """The interval is `gain` ± `reach`, in the sample's unit."""

    before: float
    after: float
    gain: float
    reach: float


def pair_order(coin: Random) -> Iterator[bool]:
    """For each pair in turn, whether the candidate runs first. Use one iterator for one comparison.

    A coin orders one pair and the next is its mirror. With a coin for every pair, one comparison in 16 would give
    the candidate the better place four times running, and a benchmark that speeds up would pass for a gain.
    """
    while True:
        first = coin.random() < 0.5
        yield first
        yield not first


def decide(pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
    """Call after each pair, in the order of `pair_order`, until the outcome is not "more"."""
    if not pairs:
        return Decision(Outcome.MORE, 0.0, 0.0, None, None, 0)
    sample = _sample(pairs, rule.direction)
    if noise.constant and all(map(all_alike, zip(*pairs, strict=True))):
        estimate = replace(_paired(sample, rule.level), reach=0.0)
        return _decision(_judge_constant(sample, estimate, rule), sample, estimate)
    estimate = _estimate(sample, noise, rule)
    return _decision(_judge(sample, estimate, noise, rule), sample, estimate)


def regression(pairs: Sequence[Pair], direction: Direction) -> float:
    """How much worse the candidate is in the median pair, as a fraction of the base's size. Negative if better."""
    if not pairs:
        return 0.0
    sample = _sample(pairs, direction)
    return fraction(-median(sample.gains), median(sample.base))


def _sample(pairs: Sequence[Pair], direction: Direction) -> _Sample:
    readings = sorted(reading for pair in pairs for reading in pair)
    unit = unit_of(readings)
    gaps = [high / unit - low / unit for low, high in pairwise(readings) if not alike(low, high)]
    fine = len(pairs) >= FEWEST_PAIRS and len(gaps) == len(readings) - 1  # Coarse readings would have tied by now.
    return _Sample(
        direction=direction,
        unit=unit,
        base=[base / unit for base, _ in pairs],
        candidate=[candidate / unit for _, candidate in pairs],
        gains=[advantage(pair, direction, unit) for pair in pairs],
        step=0.0 if fine else min(gaps, default=0.0),
    )


def _judge_constant(sample: _Sample, estimate: _Estimate, rule: Rule) -> Outcome:
    if estimate.gain < 0:
        return Outcome.WORSE
    if estimate.gain == 0 and not rule.or_equal:
        return Outcome.NOT_BETTER
    if len(sample.gains) < CONSTANT_PAIRS:
        return Outcome.MORE
    return _grade(estimate, rule) if estimate.gain > 0 else Outcome.NO_WORSE


def _judge(sample: _Sample, estimate: _Estimate, noise: Noise, rule: Rule) -> Outcome:
    if _shown(sample, estimate, 0.0, rule):
        return _grade(estimate, rule)
    if _promising(sample, estimate, 0.0, noise, rule):
        return Outcome.MORE
    if estimate.gain < -estimate.reach:
        return _judge_loss(sample, rule)
    if not rule.or_equal:
        return Outcome.NOT_BETTER
    margin = rule.margin * abs(estimate.before)
    if _shown(sample, estimate, margin, rule):  # But losing every pair is a loss, however small.
        return Outcome.NO_WORSE if max(sample.gains) >= 0 else Outcome.NOT_BETTER
    return Outcome.MORE if _promising(sample, estimate, margin, noise, rule) else Outcome.NOT_BETTER


def _judge_loss(sample: _Sample, rule: Rule) -> Outcome:
    """The interval lies below 0. In the first few pairs one spike can do that, so they must agree with each other."""
    count = len(sample.gains)
    return Outcome.WORSE if count >= rule.fewest_pairs or (count > 1 and max(sample.gains) < 0) else Outcome.MORE


def _grade(estimate: _Estimate, rule: Rule) -> Outcome:
    """What a gain that is beyond doubt is worth."""
    gain = fraction(estimate.gain, estimate.before)
    if gain >= rule.min_effect or alike(gain, rule.min_effect):
        return Outcome.BETTER
    return Outcome.NO_WORSE if rule.or_equal else Outcome.BELOW_MIN_EFFECT


def _shown(sample: _Sample, estimate: _Estimate, margin: float, rule: Rule) -> bool:
    """Whether the interval lies above -`margin`. So must the plain mean, or trimming could hide a rare disaster."""
    return len(sample.gains) >= rule.fewest_pairs and min(estimate.gain - estimate.reach, mean(sample.gains)) > -margin


def _promising(sample: _Sample, estimate: _Estimate, margin: float, noise: Noise, rule: Rule) -> bool:
    """Whether another pair is worth its cost: the lower line of Wald's sequential test, with the learned noise."""
    count = len(sample.gains)
    if count >= rule.max_pairs:
        return False
    if count == 1 and noise.of_difference is None:
        return True
    lead = max(estimate.gain, median(sample.gains)) + margin  # The median forgives a spike.
    own = math.sqrt(variance(sample.gains))
    if lead * math.sqrt(count) > STEADY * own:
        return True
    learned = 0.0 if noise.shared else (noise.of_difference or 0.0) * abs(estimate.before)
    root = math.sqrt(rule.max_pairs)
    return lead > (learned or own) * (PACE / root - GRACE * root / count)


def _estimate(sample: _Sample, noise: Noise, rule: Rule) -> _Estimate:
    """The narrowest of the candidate's own intervals. Wherever a keep is possible, history can only widen it."""
    count = len(sample.gains)
    estimates = [_paired(sample, rule.level)]
    if count >= FEWEST_PAIRS:
        estimates.append(_unpaired(sample, rule.level, 0))
    if count >= TRIM_FROM:
        estimates.append(_unpaired(sample, rule.level, count // TRIM_ONE_IN))
    best = min(estimates, key=lambda estimate: estimate.reach)
    learned = (noise.reach(count) or 0.0) * abs(best.before)
    if count < rule.fewest_pairs:
        return replace(best, reach=learned or best.reach)
    if count < FEWEST_PAIRS or not best.reach:  # Too few pairs, or nothing but ties, to show the noise.
        return replace(best, reach=max(best.reach, learned))
    return best


def _paired(sample: _Sample, level: float) -> _Estimate:
    """Student's interval. It is the narrowest where noise is shared within a pair: a seed, a drifting machine."""
    count = len(sample.gains)
    spread = max(variance(sample.gains), 2 * ROUNDING * sample.step**2)
    reach = critical_value(level, count - 1) * math.sqrt(spread / count) if count > 1 else math.inf
    return _Estimate(mean(sample.base), mean(sample.candidate), mean(sample.gains), reach)


def _unpaired(sample: _Sample, level: float, trim: int) -> _Estimate:
    """Yuen's interval, which is Welch's if nothing is trimmed. Where pairing gains nothing, it needs fewer runs."""
    count = len(sample.gains)
    kept = count - 2 * trim
    before, base_spread = _trimmed(sample.base, trim, sample.step)
    after, candidate_spread = _trimmed(sample.candidate, trim, sample.step)
    spread = base_spread + candidate_spread
    share = base_spread / spread if spread else 1.0
    degrees = int((kept - 1) / (share**2 + (1 - share) ** 2))
    reach = critical_value(level, degrees) * math.sqrt(spread * (count - 1) / (kept * (kept - 1)))
    return _Estimate(before, after, advantage((before, after), sample.direction, 1.0), reach)


def _trimmed(readings: Sequence[float], trim: int, step: float) -> tuple[float, float]:
    """The trimmed mean and the winsorized variance."""
    kept = sorted(readings)[trim : len(readings) - trim]
    return mean(kept), max(variance(kept + [kept[0], kept[-1]] * trim), ROUNDING * step**2)


def _decision(outcome: Outcome, sample: _Sample, estimate: _Estimate) -> Decision:
    gain, reach, base = estimate.gain, estimate.reach, estimate.before
    return Decision(
        outcome=outcome,
        before=base * sample.unit,
        after=estimate.after * sample.unit,
        gain=fraction(gain, base) if base else None,
        interval=(fraction(gain - reach, base), fraction(gain + reach, base)) if base and reach < math.inf else None,
        runs=2 * len(sample.gains),
    )
