"""Judging positive readings by the logarithms of their ratios.

A busy machine multiplies a time. On a log scale that noise has one size for both sides, however far apart they are,
and no interval can reach past a gain of 100%.
"""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from autoresearchd.stats import sequential
from autoresearchd.stats.comparison import LARGEST_FRACTION, Decision, Direction, Pair, Rule, mean
from autoresearchd.stats.noise import Noise

_LARGEST_LOG = math.log(LARGEST_FRACTION)


def are_positive(pairs: Sequence[Pair]) -> bool:
    return bool(pairs) and all(min(pair) > 0 for pair in pairs)


def gain_of(lead: float, direction: Direction) -> float:
    """Turns the log ratio by which the candidate leads into a fraction of the base."""
    lead = max(-_LARGEST_LOG, min(lead, _LARGEST_LOG))
    if direction == Direction.LOWER:
        return -math.expm1(-lead)
    return math.expm1(lead)


def lead_of(gain: float, direction: Direction) -> float:
    """The inverse of `gain_of`."""
    if direction == Direction.HIGHER:
        return math.log1p(gain)
    if gain >= 1:
        return math.inf
    return -math.log1p(-gain)


def after_gain(before: float, gain: float, direction: Direction) -> float:
    if direction == Direction.LOWER:
        return before - gain * abs(before)
    return before + gain * abs(before)


def decide_counted(pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
    """The counted test on a log scale. The base is put at 1, where that test's fractions are log ratios."""
    centre = mean([math.log(base) for base, _ in pairs])
    scaled = [(1 + math.log(base) - centre, 1 + math.log(candidate) - centre) for base, candidate in pairs]
    scaled_rule = replace(rule, min_effect=lead_of(rule.min_effect, rule.direction))
    decision = sequential.decide(scaled, replace(noise, constant=False), scaled_rule)

    def gain(scaled_gain: float) -> float:
        return gain_of(scaled_gain * abs(decision.before), rule.direction)

    interval = None
    if decision.interval:
        low, high = decision.interval
        interval = (gain(low), gain(high))

    def reading(scaled_value: float, readings: set[float]) -> float:
        if len(readings) == 1:  # The way through a logarithm would turn 80 into 79.99999999999997.
            return readings.pop()
        return math.exp(scaled_value - 1 + centre)

    return replace(
        decision,
        before=reading(decision.before, {base for base, _ in pairs}),
        after=reading(decision.after, {candidate for _, candidate in pairs}),
        gain=gain(decision.gain or 0.0),
        interval=interval,
    )
