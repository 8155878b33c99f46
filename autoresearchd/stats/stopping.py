"""When to stop taking pairs. A stopping rule is given the pairs so far, and answers MORE until it has enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autoresearchd.stats.comparison import Decision, Outcome, Pair, Rule
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.sequential import decide

StoppingRule = Callable[[Sequence[Pair]], Decision]

WINNING = (Outcome.BETTER, Outcome.NO_WORSE)

# Of an earlier win's gain. That figure was picked for being good, so the true gain may be well below it.
_SHARE_STILL_EXPECTED = 1 / 3


@dataclass(frozen=True)
class UntilDecided:
    """The test that a new candidate faces. It gives up early on one that does not look promising."""

    noise: Noise
    rule: Rule

    def __call__(self, pairs: Sequence[Pair]) -> Decision:
        return decide(pairs, self.noise, self.rule)


@dataclass(frozen=True)
class UntilRefuted:
    """The test for a change that has won before. It gives up only when the pairs say that the gain is gone.

    An ordinary gain fails the first test now and then by bad luck, so it could not survive being put to it often.
    """

    noise: Noise
    rule: Rule
    earlier_gain: float

    def __call__(self, pairs: Sequence[Pair]) -> Decision:
        decision = decide(pairs, self.noise, self.rule)
        if decision.outcome in WINNING or self.refutes(decision) or len(pairs) >= self.rule.max_pairs:
            return decision
        return replace(decision, outcome=Outcome.MORE)

    def refutes(self, decision: Decision) -> bool:
        """Whether a decision against the change is more than bad luck."""
        if decision.gain is None or decision.interval is None:
            return decision.outcome != Outcome.MORE  # From a base of 0 a gain has no size, so there is none to expect.
        lowest, highest = decision.interval
        if self.noise.constant and lowest == highest:
            return True
        pairs = decision.runs // 2
        if pairs < self.rule.fewest_pairs:  # Until then the interval rests on noise that may be outdated.
            return False
        if decision.outcome == Outcome.WORSE:
            return True
        if pairs < self.rule.max_pairs:
            return highest <= self._least_gain()
        return decision.gain <= self._least_gain()  # With all pairs taken, the estimate must still speak for it.

    def _least_gain(self) -> float:
        if self.rule.or_equal:
            return -self.rule.margin
        return max(self.rule.min_effect, self.earlier_gain * _SHARE_STILL_EXPECTED)


@dataclass(frozen=True)
class FixedNumber:
    """Stops after a set number of pairs. An estimate would be biased if it stopped when it looked good."""

    noise: Noise
    rule: Rule
    wanted: int

    def __call__(self, pairs: Sequence[Pair]) -> Decision:
        decision = decide(pairs, self.noise, self.rule)
        if len(pairs) < self.wanted:
            return replace(decision, outcome=Outcome.MORE)
        if decision.outcome == Outcome.MORE:
            return replace(decision, outcome=Outcome.NOT_BETTER)
        return decision


class EitherWay:
    """A new candidate's test, applied in both directions. It ends in BETTER, WORSE, or NOT_BETTER for neither."""

    def __init__(self, noise: Noise, rule: Rule) -> None:
        self._test = UntilDecided(noise, rule)
        self._still_possible = [Outcome.BETTER, Outcome.WORSE]

    def __call__(self, pairs: Sequence[Pair]) -> Decision:
        forward = self._test(pairs)
        backward = self._test([(candidate, base) for base, candidate in pairs])
        answers = {Outcome.BETTER: forward.outcome, Outcome.WORSE: backward.outcome}
        for outcome in self._still_possible:
            if answers[outcome] == Outcome.BETTER:
                return replace(forward, outcome=outcome)
        self._still_possible = [outcome for outcome in self._still_possible if answers[outcome] == Outcome.MORE]
        if self._still_possible:
            return replace(forward, outcome=Outcome.MORE)
        return replace(forward, outcome=Outcome.NOT_BETTER)
