"""The timed test: it takes pairs until a gain is shown, or one worth having is ruled out. The caller keeps the time.

With many pairs, any fixed difference between two checkouts would look like a gain. So a gain that is shown is only
`AHEAD`. The caller then swaps the checkouts, notes that in the rule, and the gain must show in the new ones too.
"""

import math
from collections.abc import Sequence

from autoresearchd.stats import ratios
from autoresearchd.stats.comparison import CONFIDENCE, Decision, Direction, Outcome, Pair, Rule
from autoresearchd.stats.leads import Leads, anytime_radius, leads_of
from autoresearchd.stats.noise import FOUR_IN_FIVE

FEWEST_PAIRS = 5
FEWEST_AFTER_SWAP = 4
WORTH_HAVING = 0.01  # Unless `min_effect` says what is, or the metric is so steady that less shows at once.

_RULED_OUT = 0.01  # The chance, at one look, of giving up on a gain that is just worth having.
_CONFIRMED = 0.01  # The chance, at one look, that no gain at all shows after the swap.
_SHARE_BEFORE_SWAP = 0.75  # Of the pairs, for the estimate of the smallest gain.


def decide(pairs: Sequence[Pair], rule: Rule) -> Decision:
    leads = leads_of(pairs, rule.direction)
    outcome = Outcome.MORE
    if len(pairs) >= FEWEST_PAIRS:
        outcome = _judge(pairs, leads, rule)

    gain = leads.gain(leads.centre)
    low, high = leads.interval(_risk(rule))
    if leads.base == 0:
        return Decision(outcome, 0.0, _typical_candidate(pairs), gain=None, interval=None, runs=2 * len(pairs))
    return Decision(
        outcome=outcome,
        before=leads.base,
        after=ratios.after_gain(leads.base, gain, rule.direction),
        gain=gain,
        interval=(low, high) if math.isfinite(low) else None,
        runs=2 * len(pairs),
    )


def detectable_gain(spread: float, pairs: int, rule: Rule) -> float:
    """The smallest gain that is kept about 80% of the time, if there is time for so many pairs. At most 100%."""
    count = min(math.ceil(_SHARE_BEFORE_SWAP * pairs), pairs - FEWEST_AFTER_SWAP)
    if count < FEWEST_PAIRS:
        return 1.0
    lead = spread * (anytime_radius(count, _risk(rule)) + FOUR_IN_FIVE / math.sqrt(count))
    gain = max(ratios.gain_of(lead, rule.direction), _worth_having(spread, rule))
    return min(gain, 1.0)


def _judge(pairs: Sequence[Pair], leads: Leads, rule: Rule) -> Outcome:
    low, high = leads.interval(_risk(rule))
    gain = leads.gain(leads.centre)
    worth = _worth_having(leads.spread, rule)
    if low > 0 and gain >= rule.min_effect:
        return _judge_after_swap(pairs, worth, rule)
    if rule.or_equal and gain < worth:
        return _judge_equality(leads, rule)

    _, at_best = leads.bounds(_RULED_OUT)
    if at_best > worth:
        return Outcome.MORE
    if low > 0:
        return Outcome.BELOW_MIN_EFFECT
    if high < 0:
        return Outcome.WORSE
    return Outcome.NOT_BETTER


def _judge_after_swap(pairs: Sequence[Pair], worth: float, rule: Rule) -> Outcome:
    """All pairs together show a gain. Those since the swap must speak for it by themselves."""
    if not rule.swapped_at:
        return Outcome.AHEAD
    later = pairs[rule.swapped_at :]
    if len(later) < max(FEWEST_AFTER_SWAP, rule.swapped_at // 4):
        return Outcome.MORE
    leads = leads_of(later, rule.direction)
    at_worst, _ = leads.bounds(_CONFIRMED)
    _, at_best = leads.bounds(_RULED_OUT)
    if at_worst > 0 and leads.gain(leads.centre) > worth / 2:
        return Outcome.BETTER
    if at_best <= worth:
        return Outcome.NOT_BETTER
    return Outcome.MORE


def _judge_equality(leads: Leads, rule: Rule) -> Outcome:
    """A non-inferiority test: is any loss smaller than the rule's margin?"""
    low, high = leads.interval(_risk(rule))
    _, at_best = leads.bounds(_RULED_OUT)
    if high < 0:
        return Outcome.WORSE
    if low > -rule.margin:
        return Outcome.NO_WORSE
    if at_best < -rule.margin / 2:
        return Outcome.NOT_BETTER
    return Outcome.MORE


def _risk(rule: Rule) -> float:
    return (1 - CONFIDENCE) * rule.share_of_risk


def _worth_having(spread: float, rule: Rule) -> float:
    return rule.min_effect or min(WORTH_HAVING, spread)


def _typical_candidate(pairs: Sequence[Pair]) -> float:
    return leads_of([(candidate, base) for base, candidate in pairs], Direction.LOWER).base
