"""The test for a suite: some benchmark is shown to gain, the whole does not lose, and none loses too much.

Each benchmark faces the timed test, with its share of the risk of a false merge. A pair need not hold every benchmark:
the decision names those that are still in doubt, and the caller runs only these. Doubts are settled by
Student's bounds, and a benchmark "leans" when both of those lie on one side of 0.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from autoresearchd.stats import timed
from autoresearchd.stats.comparison import CONFIDENCE, Decision, Direction, Outcome, Pair, Part, Rule, mean
from autoresearchd.stats.leads import leads_of
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.ratios import after_gain
from autoresearchd.stats.stopping import until_decided

SuitePair = Mapping[str, Pair]  # By benchmark. The first pairs have them all.

# A benchmark that does not look like a winner is dropped once so much is ruled out. To rule out 1% in each of forty
# would take all the time there is.
WORTH_SEEKING = 0.03

_TAIL = 0.025  # The chance, at one look, that the truth lies beyond a bound by which a doubt is settled.
# No noisy reading can be shown to lose exactly nothing.
_MARGIN_OF_ONE = 0.01
_MARGIN_OF_WHOLE = 0.005


class _Evidence:
    """What the pairs say of one benchmark, or of the whole."""

    def __init__(self, pairs: Sequence[Pair], rule: Rule, allowed_loss: float, margin: float) -> None:
        self.pairs = pairs
        self.leads = leads_of(pairs, rule.direction)
        self.gain = self.leads.gain(self.leads.centre)
        self.at_worst, self.at_best = self.leads.bounds(_TAIL)
        _, highest = self.leads.interval((1 - CONFIDENCE) * rule.share_of_risk)
        limit = max(allowed_loss, margin)

        self.has_lost_too_much = highest < 0 and self.at_best < -allowed_loss
        self.leans_to_gain = self.at_worst > 0
        self.leans_past_limit = self.at_best < 0 and self.gain < -limit
        self.may_be_past_limit = self.at_worst < -limit

    def figures(self, direction: Direction) -> Decision:
        low, high = self.leads.interval(1 - CONFIDENCE)
        base = self.leads.base
        if base == 0:  # There is no fraction of that.
            after = mean([candidate for _, candidate in self.pairs])
            return Decision(Outcome.MORE, base, after, None, None, 2 * len(self.pairs))
        interval = (low, high) if math.isfinite(low) else None
        after = after_gain(base, self.gain, direction)
        return Decision(Outcome.MORE, base, after, self.gain, interval, 2 * len(self.pairs))


class _Benchmark(_Evidence):
    def __init__(self, name: str, pairs: Sequence[SuitePair], rule: Rule, allowed_loss: float) -> None:
        super().__init__([pair[name] for pair in pairs if name in pair], rule, allowed_loss, _MARGIN_OF_ONE)
        self.name = name
        before_swap = sum(name in pair for pair in pairs[: rule.swapped_at])
        own_rule = replace(rule, swapped_at=before_swap, or_equal=False)
        self.outcome = until_decided(self.pairs, Noise(), own_rule).outcome

        is_open = self.outcome in (Outcome.MORE, Outcome.AHEAD, Outcome.UNDECIDED)
        worth_seeking = max(rule.min_effect, WORTH_SEEKING)
        self.may_gain = is_open and (self.leans_to_gain or self.at_best > worth_seeking)
        self.is_promising = is_open and (self.leans_to_gain or self.gain > worth_seeking)


def decide(pairs: Sequence[SuitePair], rule: Rule, allowed_losses: Mapping[str, float]) -> Decision:
    """Judges a suite's pairs so far.

    The figures are those of the geometric mean. A benchmark with no allowed loss may lose `rule.max_regression`.
    """
    names = list(pairs[0])
    is_last = rule.is_cut_short or len(pairs) >= rule.max_pairs
    rule = replace(rule, rivals=len(names), is_timed=True)
    benchmarks = [_Benchmark(name, pairs, rule, allowed_losses.get(name, rule.max_regression)) for name in names]
    complete = [pair for pair in pairs if len(pair) == len(names)]
    whole = _Evidence([_geometric_means(pair) for pair in complete], rule, 0.0, _MARGIN_OF_WHOLE)

    if len(pairs) < timed.FEWEST_PAIRS:
        outcome = Outcome.UNDECIDED if is_last else Outcome.MORE
        in_doubt = benchmarks
    else:
        outcome, in_doubt = _judge(benchmarks, whole, rule, is_last=is_last)
    parts = [_part(each, outcome, rule.direction, is_in_doubt=each in in_doubt) for each in benchmarks]
    return replace(whole.figures(rule.direction), outcome=outcome, runs=2 * len(pairs), parts=tuple(parts))


def geometric_mean(values: Iterable[float]) -> float:
    """The geometric mean of the values that are positive. It is 1 if none is."""
    logs = [math.log(value) for value in values if value > 0]
    return math.exp(mean(logs or [0.0]))


def _judge(
    benchmarks: list[_Benchmark], whole: _Evidence, rule: Rule, *, is_last: bool
) -> tuple[Outcome, list[_Benchmark]]:
    """Gives the outcome, and the benchmarks that are in doubt."""
    if any(each.has_lost_too_much for each in [whole, *benchmarks]):
        return Outcome.WORSE, []
    outcomes = {each.outcome for each in benchmarks}
    if Outcome.BETTER in outcomes:
        return _judge_losses(Outcome.BETTER, benchmarks, whole, is_last=is_last)

    # A loss is followed up too, so that the next author can be told of it.
    in_doubt = [each for each in benchmarks if each.may_gain or each.leans_past_limit]
    if not in_doubt and rule.or_equal:
        return _judge_losses(Outcome.NO_WORSE, benchmarks, whole, is_last=is_last)
    if not in_doubt:
        return Outcome.NOT_BETTER, []
    if not is_last:
        return (Outcome.AHEAD if Outcome.AHEAD in outcomes else Outcome.MORE), _most_urgent(in_doubt)
    # One benchmark that is always noisy must not leave every change undecided.
    is_hopeful = any(each.leans_to_gain for each in in_doubt) or 2 * len(in_doubt) > len(benchmarks)
    return (Outcome.UNDECIDED if is_hopeful else Outcome.NOT_BETTER), in_doubt


def _most_urgent(in_doubt: list[_Benchmark]) -> list[_Benchmark]:
    """A gain needs many pairs of one benchmark. Shared evenly among all in doubt, the time would not reach."""
    urgent = [each for each in in_doubt if each.is_promising or each.leans_past_limit]
    return urgent or in_doubt


def _judge_losses(
    win: Outcome, benchmarks: list[_Benchmark], whole: _Evidence, *, is_last: bool
) -> tuple[Outcome, list[_Benchmark]]:
    """A win stands once losses are ruled out. When time is up, mere noise does not veto a gain."""
    in_doubt = [each for each in benchmarks if each.may_be_past_limit]
    whole_leans_to_loss = whole.at_best < 0
    if whole.may_be_past_limit or whole_leans_to_loss:
        in_doubt = benchmarks
    if not in_doubt:
        return win, []
    if not is_last:
        return Outcome.MORE, in_doubt
    if win == Outcome.NO_WORSE or whole_leans_to_loss or any(each.leans_past_limit for each in benchmarks):
        return Outcome.UNDECIDED, in_doubt
    return win, in_doubt


def _geometric_means(pair: SuitePair) -> Pair:
    positive = [each for each in pair.values() if min(each) > 0]
    return geometric_mean(base for base, _ in positive), geometric_mean(candidate for _, candidate in positive)


def _part(benchmark: _Benchmark, of_suite: Outcome, direction: Direction, *, is_in_doubt: bool) -> Part:
    outcome = Outcome.NOT_BETTER
    if of_suite == Outcome.WORSE and (benchmark.has_lost_too_much or benchmark.leans_past_limit):
        outcome = Outcome.WORSE
    elif benchmark.outcome == Outcome.BETTER:
        outcome = Outcome.BETTER
    return Part(benchmark.name, replace(benchmark.figures(direction), outcome=outcome), is_in_doubt)
