"""When to stop taking pairs. A stopping rule is given the pairs so far, and answers MORE until it has enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from autoresearchd.stats import ratios, sequential, timed
from autoresearchd.stats.comparison import Decision, Outcome, Pair, Rule, fraction, mean
from autoresearchd.stats.intervals import sample_of
from autoresearchd.stats.noise import Noise

StoppingRule = Callable[[Sequence[Pair], Noise, Rule], Decision]

WINNING = (Outcome.BETTER, Outcome.NO_WORSE)

# Of an earlier win's gain. That figure was picked for being good, so the true gain may be well below it.
_SHARE_STILL_EXPECTED = 1 / 3


def until_decided(pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
    """The test that a new candidate faces."""
    if not pairs or not rule.by_ratio:
        return sequential.decide(pairs, noise, rule)
    decision = _test(pairs, noise, rule)
    if decision.outcome in WINNING and _loses_on_average(pairs, decision, rule):
        decision = replace(decision, outcome=Outcome.MORE)
    if len(pairs) >= rule.max_pairs and _leaves_gain_possible(decision, rule):
        return replace(decision, outcome=Outcome.UNDECIDED)
    return decision


@dataclass(frozen=True)
class UntilRefuted:
    """The test for a change that has won before. It gives up only when the pairs say that the gain is gone.

    An ordinary gain fails the counted test now and then by bad luck, so it could not survive being put to it often.
    """

    earlier_gain: float

    def __call__(self, pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
        decision = until_decided(pairs, noise, rule)
        if rule.is_timed or decision.outcome in WINNING or len(pairs) >= rule.max_pairs:
            return decision
        if self.refutes(decision, noise, rule):
            return decision
        return replace(decision, outcome=Outcome.MORE)

    def refutes(self, decision: Decision, noise: Noise, rule: Rule) -> bool:
        """Whether a decision against the change is more than bad luck."""
        if decision.parts:  # A suite's test allows for noise itself, and its mean would hide a benchmark's loss.
            return True
        if decision.gain is None or decision.interval is None:  # From a base of 0, a gain has no size to expect.
            return decision.outcome not in (Outcome.MORE, Outcome.UNDECIDED)
        if rule.is_timed:
            return decision.outcome != Outcome.UNDECIDED or decision.gain <= self._least_gain(rule)
        lowest, highest = decision.interval
        if noise.constant and lowest == highest:
            return True
        pairs = decision.runs // 2
        if pairs < rule.fewest_pairs:  # Until then the interval rests on noise that may be outdated.
            return False
        if decision.outcome == Outcome.WORSE:
            return True
        if pairs < rule.max_pairs:
            return highest <= self._least_gain(rule)
        return decision.gain <= self._least_gain(rule)  # With all pairs taken, the estimate must still speak for it.

    def _least_gain(self, rule: Rule) -> float:
        if rule.or_equal:
            return -rule.margin
        return max(rule.min_effect, self.earlier_gain * _SHARE_STILL_EXPECTED)


@dataclass(frozen=True)
class FixedNumber:
    """Stops after a set number of pairs. An estimate would be biased if it stopped when it looked good."""

    wanted: int

    def __call__(self, pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
        decision = until_decided(pairs, noise, rule)
        if len(pairs) < self.wanted:
            return replace(decision, outcome=Outcome.MORE)
        if decision.outcome == Outcome.MORE:
            return replace(decision, outcome=Outcome.UNDECIDED)
        return decision


def either_way(pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
    """A new candidate's test, applied in both directions. It is NOT_BETTER if neither side is better."""
    forward = until_decided(pairs, noise, rule)
    backward = until_decided([(candidate, base) for base, candidate in pairs], noise, rule)
    if backward.outcome == Outcome.BETTER:
        return replace(forward, outcome=Outcome.WORSE)
    for outcome in (Outcome.BETTER, Outcome.AHEAD, Outcome.MORE, Outcome.UNDECIDED):
        if outcome in (forward.outcome, backward.outcome):
            return replace(forward, outcome=outcome)
    return replace(forward, outcome=Outcome.NOT_BETTER)


def _test(pairs: Sequence[Pair], noise: Noise, rule: Rule) -> Decision:
    if rule.is_timed:
        return timed.decide(pairs, rule)
    is_exact = noise.constant and sequential.each_side_is_constant(pairs)
    if ratios.are_positive(pairs) and not is_exact:
        return ratios.decide_counted(pairs, noise, rule)
    return sequential.decide(pairs, noise, rule)


def _loses_on_average(pairs: Sequence[Pair], decision: Decision, rule: Rule) -> bool:
    """Logarithms and trimming could hide a rare disaster, which the plain mean does not."""
    sample = sample_of(pairs, rule.direction)
    gain = fraction(mean(sample.gains), mean(sample.base))
    if decision.outcome == Outcome.NO_WORSE:
        return gain < -rule.margin
    return gain <= 0


def _leaves_gain_possible(decision: Decision, rule: Rule) -> bool:
    if decision.outcome in (Outcome.MORE, Outcome.AHEAD):
        return True
    if rule.is_timed or decision.outcome != Outcome.NOT_BETTER or decision.gain is None:
        return False
    return decision.gain > rule.min_effect
