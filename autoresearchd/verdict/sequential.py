"""Decides, after each pair of runs, whether to keep the candidate, give it up, or measure another pair."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from statistics import median

from autoresearchd.verdict.comparison import (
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
from autoresearchd.verdict.noise import Noise
from autoresearchd.verdict.student import critical_value

FEWEST_PAIRS = 4
ONE_LOOK = 0.003
WELCH = 1.0
ROUNDING = 1 / 6
SLOPE = 3.7
GRACE = 0.32
STEADY = 3.0


@dataclass(frozen=True)
class _Sample:
    """The pairs so far, in multiples of `unit`."""

    unit: float
    base: list[float]
    candidate: list[float]
    gains: list[float]
    step: float  # The smallest gap between two readings: how coarse they may be.

    @property
    def size(self) -> float:
        return abs(mean(self.base))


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
        return Decision("more", 0.0, 0.0, None, None, 0)
    sample = _sample(pairs, rule.direction)
    if noise.constant and all(map(all_alike, zip(*pairs, strict=True))):
        return _decision(_judge_constant(sample, rule), sample, 0.0)
    reach = _reach(sample, noise, rule)
    outcome = _judge(sample, reach, noise, rule)
    if outcome != "not_better":
        return _decision(outcome, sample, reach)
    reach = min(reach, _learned_reach(sample, noise) or math.inf)
    return _decision("worse" if mean(sample.gains) < -reach else outcome, sample, reach)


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
    return _Sample(
        unit=unit,
        base=[base / unit for base, _ in pairs],
        candidate=[candidate / unit for _, candidate in pairs],
        gains=[advantage(pair, direction, unit) for pair in pairs],
        step=min(gaps, default=0.0),
    )


def _judge_constant(sample: _Sample, rule: Rule) -> Outcome:
    gain = mean(sample.gains)
    if gain < 0:
        return "worse"
    if gain == 0 and not rule.or_equal:
        return "not_better"
    if len(sample.gains) < 2:
        return "more"
    return _grade(sample, rule) if gain > 0 else "no_worse"


def _judge(sample: _Sample, reach: float, noise: Noise, rule: Rule) -> Outcome:
    gain = mean(sample.gains)
    if gain > reach:
        return _grade(sample, rule)
    if _worth_another_pair(sample, gain, noise, rule):
        return "more"
    if not rule.or_equal or gain < -reach:
        return "not_better"
    lead = gain + rule.margin * sample.size
    if lead > reach and max(sample.gains) >= 0:
        return "no_worse"
    return "more" if _worth_another_pair(sample, lead, noise, rule) else "not_better"


def _grade(sample: _Sample, rule: Rule) -> Outcome:
    """What a gain that is beyond doubt is worth."""
    gain = fraction(mean(sample.gains), sample.size)
    if gain >= rule.min_effect or alike(gain, rule.min_effect):
        return "better"
    return "no_worse" if rule.or_equal else "below_min_effect"


def _reach(sample: _Sample, noise: Noise, rule: Rule) -> float:
    count = len(sample.gains)
    if count < max(2, min(FEWEST_PAIRS, rule.max_pairs)):
        return math.inf
    tail = ONE_LOOK / math.sqrt(max(rule.max_pairs - FEWEST_PAIRS + 1, 1))
    floor = ROUNDING * sample.step**2
    reach = critical_value(tail, count - 1) * math.sqrt(max(variance(sample.gains), floor) / count)
    base, candidate = variance(sample.base) + floor / 2, variance(sample.candidate) + floor / 2
    if WELCH and base + candidate:
        share = base / (base + candidate)
        degrees = int((count - 1) / (share**2 + (1 - share) ** 2))
        reach = min(reach, critical_value(tail * WELCH, degrees) * math.sqrt((base + candidate) / count))
    if count < FEWEST_PAIRS or not reach:
        return max(reach, _learned_reach(sample, noise))
    return reach


def _learned_reach(sample: _Sample, noise: Noise) -> float:
    return (noise.reach(len(sample.gains)) or 0.0) * sample.size


def _worth_another_pair(sample: _Sample, lead: float, noise: Noise, rule: Rule) -> bool:
    count = len(sample.gains)
    if count >= rule.max_pairs:
        return False
    own = math.sqrt(variance(sample.gains))
    if lead * math.sqrt(count) > STEADY * own:
        return True
    if noise.of_difference is None and count == 1:
        return True
    deviation = own if noise.shared else (noise.of_difference or 0.0) * sample.size or own
    root = math.sqrt(rule.max_pairs)
    return lead > deviation * (SLOPE / root - GRACE * root / count)


def _decision(outcome: Outcome, sample: _Sample, reach: float) -> Decision:
    gain, size = mean(sample.gains), sample.size
    interval = (fraction(gain - reach, size), fraction(gain + reach, size))
    return Decision(
        outcome=outcome,
        before=mean(sample.base) * sample.unit,
        after=mean(sample.candidate) * sample.unit,
        gain=fraction(gain, size) if size else None,
        interval=interval if size and reach < math.inf else None,
        runs=2 * len(sample.gains),
    )
