"""When to stop taking pairs. A stopping rule is given the pairs so far, and answers MORE until it has enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autoresearchd.stats.comparison import Decision, Outcome, Pair, Rule
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.sequential import decide

StoppingRule = Callable[[Sequence[Pair]], Decision]

WINNING = (Outcome.BETTER, Outcome.NO_WORSE)


@dataclass(frozen=True)
class UntilDecided:
    """The test that a new candidate faces. It gives up early on one that does not look promising."""

    noise: Noise
    rule: Rule

    def __call__(self, pairs: Sequence[Pair]) -> Decision:
        return decide(pairs, self.noise, self.rule)


@dataclass(frozen=True)
class UntilRefuted:
    """The test for a change that has won before. It gives up only when the gain is shown to be gone.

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
        if decision.outcome == Outcome.WORSE or self.noise.constant:
            return True
        if decision.interval is None or decision.runs < 2 * self.rule.fewest_pairs:
            return False
        _, highest = decision.interval
        return highest <= self._least_gain()

    def _least_gain(self) -> float:
        if self.rule.or_equal:
            return 0.0
        # The earlier figure was picked for being good, so only half of it is asked for.
        return max(self.rule.min_effect, self.earlier_gain / 2)


@dataclass(frozen=True)
class FixedNumber:
    """For an estimate, which would be biased if it stopped when it looked good."""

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
