"""The counted test, for runs that are dear. After each pair it keeps the candidate, gives it up, or asks for another.

This is a sequential test. It stops for success once the confidence interval lies above 0, and for futility once the
gain so far is too small to get there within the pairs that are left.
"""

import math
from collections.abc import Iterator, Sequence
from random import Random
from statistics import median

from autoresearchd.stats.comparison import (
    Decision,
    Direction,
    Outcome,
    Pair,
    Rule,
    alike,
    all_alike,
    fraction,
    mean,
    variance,
)
from autoresearchd.stats.intervals import Estimate, Sample, estimate_gain, exact_gain, sample_of
from autoresearchd.stats.noise import Noise

CONSTANT_PAIRS = 2  # The second pair shows that the candidate is constant too.
PACE = 3.2  # Over the root of `max_pairs`: the gain, in standard deviations, that a candidate must keep up to stay in.
GRACE = 0.28  # Times the root of `max_pairs`: how many standard deviations it may fall behind that pace in total.
STEADY = 3.0  # A t statistic above which the candidate's own pairs overrule what history says of the noise.


def decide(pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
    """Judges the pairs so far. Call it after each pair, in the order of `pair_order`, while the outcome is `MORE`."""
    if not pairs:
        return Decision(Outcome.MORE, before=0.0, after=0.0, gain=None, interval=None, runs=0)
    sample = sample_of(pairs, rule.direction)
    if noise.constant and each_side_is_constant(pairs):
        estimate = exact_gain(sample)
        outcome = _judge_constant(sample, estimate, rule)
    else:
        estimate = estimate_gain(sample, noise, rule)
        outcome = _judge_noisy(sample, estimate, noise, rule)
    return _decision(outcome, sample, estimate)


def pair_order(coin: Random) -> Iterator[bool]:
    """Yields, for each pair in turn, whether the candidate runs first. Use one iterator for one comparison.

    A coin orders one pair and the next is its mirror, which gives blocks of ABBA or BAAB. With a coin for every pair,
    one comparison in 16 would give the candidate the better place four times running, and a benchmark that speeds up
    would pass for a gain.
    """
    while True:
        candidate_first = coin.random() < 0.5
        yield candidate_first
        yield not candidate_first


def median_loss(pairs: Sequence[Pair], direction: Direction) -> float:
    """Returns the candidate's loss in the median pair, as a fraction of the base's size. A gain is negative."""
    if not pairs:
        return 0.0
    sample = sample_of(pairs, direction)
    return fraction(-median(sample.gains), median(sample.base))


def each_side_is_constant(pairs: Sequence[Pair]) -> bool:
    base = [reading for reading, _ in pairs]
    candidate = [reading for _, reading in pairs]
    return all_alike(base) and all_alike(candidate)


def _judge_constant(sample: Sample, estimate: Estimate, rule: Rule) -> Outcome:
    if estimate.gain < 0:
        return Outcome.WORSE
    if estimate.gain == 0 and not rule.or_equal:
        return Outcome.NOT_BETTER
    if sample.count < CONSTANT_PAIRS:
        return Outcome.MORE
    if estimate.gain > 0:
        return _judge_gain(estimate, rule)
    return Outcome.NO_WORSE


def _judge_noisy(sample: Sample, estimate: Estimate, noise: Noise, rule: Rule) -> Outcome:
    if _is_shown(sample, estimate, rule, margin=0.0):
        return _judge_gain(estimate, rule)
    if _is_promising(sample, estimate, noise, rule, margin=0.0):
        return Outcome.MORE
    if estimate.high < 0:
        return _judge_loss(sample, rule)
    if rule.or_equal:
        return _judge_equality(sample, estimate, noise, rule)
    return Outcome.NOT_BETTER


def _judge_gain(estimate: Estimate, rule: Rule) -> Outcome:
    """Says what a gain that is beyond doubt is worth."""
    gain = fraction(estimate.gain, estimate.before)
    if gain >= rule.min_effect or alike(gain, rule.min_effect):
        return Outcome.BETTER
    if rule.or_equal:
        return Outcome.NO_WORSE
    return Outcome.BELOW_MIN_EFFECT


def _judge_loss(sample: Sample, rule: Rule) -> Outcome:
    """Judges an interval that lies below 0. In the first few pairs one spike can do that, so they must all agree."""
    if sample.count >= rule.fewest_pairs:
        return Outcome.WORSE
    if sample.count > 1 and _lost_every_pair(sample):
        return Outcome.WORSE
    return Outcome.MORE


def _judge_equality(sample: Sample, estimate: Estimate, noise: Noise, rule: Rule) -> Outcome:
    """Applies a non-inferiority test, which asks whether any loss is smaller than the rule's margin."""
    margin = rule.margin * abs(estimate.before)
    if _is_shown(sample, estimate, rule, margin):
        if _lost_every_pair(sample):  # That is a loss, however small.
            return Outcome.NOT_BETTER
        return Outcome.NO_WORSE
    if _is_promising(sample, estimate, noise, rule, margin):
        return Outcome.MORE
    return Outcome.NOT_BETTER


def _lost_every_pair(sample: Sample) -> bool:
    return max(sample.gains) < 0


def _is_shown(sample: Sample, estimate: Estimate, rule: Rule, margin: float) -> bool:
    """Tells whether the gain is shown to lie above -`margin`."""
    if sample.count < rule.fewest_pairs:
        return False
    # The plain mean must lie there too, or trimming could hide a rare disaster.
    return estimate.low > -margin and mean(sample.gains) > -margin


def _is_promising(sample: Sample, estimate: Estimate, noise: Noise, rule: Rule, margin: float) -> bool:
    """Tells whether another pair is worth its cost, in the hope of showing that the gain lies above -`margin`."""
    if sample.count >= rule.max_pairs:
        return False
    if sample.count == 1 and noise.of_difference is None:
        return True  # Nothing shows the noise yet.
    lead = max(estimate.gain, median(sample.gains)) + margin  # The median forgives a spike.
    own_deviation = math.sqrt(variance(sample.gains))
    is_steady = lead * math.sqrt(sample.count) > STEADY * own_deviation
    if is_steady:
        return True
    deviation = _learned_deviation(estimate, noise) or own_deviation
    return lead > deviation * _futility_boundary(sample.count, rule)


def _learned_deviation(estimate: Estimate, noise: Noise) -> float:
    """Returns the standard deviation of a pair's difference by history, or 0 if history is no guide to it."""
    if noise.shared or noise.of_difference is None:
        return 0.0
    return noise.of_difference * abs(estimate.before)


def _futility_boundary(count: int, rule: Rule) -> float:
    """Returns the mean gain, in standard deviations, below which a candidate is given up after `count` pairs.

    It has the shape of the lower line of Wald's sequential probability ratio test.
    """
    root = math.sqrt(rule.max_pairs)
    return PACE / root - GRACE * root / count


def _decision(outcome: Outcome, sample: Sample, estimate: Estimate) -> Decision:
    """Turns an estimate back into the metric's own unit, and its gain into a fraction of the base."""
    base = estimate.before
    gain = None
    interval = None
    if base != 0:
        gain = fraction(estimate.gain, base)
        if estimate.reach < math.inf:
            interval = (fraction(estimate.low, base), fraction(estimate.high, base))
    return Decision(
        outcome=outcome,
        before=base * sample.unit,
        after=estimate.after * sample.unit,
        gain=gain,
        interval=interval,
        runs=2 * sample.count,
    )
