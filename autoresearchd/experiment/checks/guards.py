"""Guards: other numbers than the metric, which all our merges together may only worsen by so much."""

import math
from collections.abc import Sequence
from statistics import median

from autoresearchd.config.schema import Guard
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.model import Evidence, Lost, Proposal, Result
from autoresearchd.log import wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Reason, Series
from autoresearchd.stats.comparison import JITTER, LARGEST_FRACTION, Direction, Pair
from autoresearchd.stats.sequential import median_loss


def are_kept(proposal: Proposal, bench: Bench) -> Result:
    """Refuse a candidate that takes a guard past its limit.

    The guards were read along with the metric, in the runs that were made alone, so this runs nothing.
    """
    of_metric = bench.evidence.comparison(Series.METRIC)
    factors = {}
    for guard in bench.project.guards:
        pairs = of_metric.pairs_alone(guard.name)
        own = _factor(guard, pairs)
        total = own * earlier_factor(guard.name, bench.past, proposal.plan.number)
        factors[guard.name] = own
        # A change that costs nothing itself passes, even if the limit has been lowered since earlier merges.
        if cost(guard, own) > JITTER and cost(guard, total) > guard.max_regression + JITTER:
            detail = f"{_describe_loss(guard, pairs, own, total)}; the limit is {guard.max_regression:.1%}"
            return Lost(Reason.GUARD_FAILED, detail, evidence=Evidence(guards=factors))
    return Evidence(guards=factors)


def cost(guard: Guard, factor: float) -> float:
    """By what fraction a guarded number is worse, once it is multiplied by `factor`."""
    if guard.direction == Direction.LOWER:
        return factor - 1
    return 1 - factor


def _describe_loss(guard: Guard, pairs: Sequence[Pair], own: float, total: float) -> str:
    if median(base for base, _ in pairs) == 0:  # There is no percentage of that.
        after = median(candidate for _, candidate in pairs)
        return f"{guard.name} went 0 → {wording.number(after)}"
    return f"{guard.name} is {cost(guard, own):.1%} worse, which makes {cost(guard, total):.1%} over all merges"


def _factor(guard: Guard, pairs: Sequence[Pair]) -> float:
    """By what the candidate multiplies the guarded number."""
    loss = median_loss(pairs, guard.direction)
    ratio = 1 + loss if guard.direction == Direction.LOWER else 1 - loss
    if loss < 0 and not 0 < ratio < LARGEST_FRACTION:  # A gain to or from 0 would excuse every later loss.
        return 1.0
    return max(ratio, 0.0)


def earlier_factor(name: str, past: Past, number: int) -> float:
    """By what all merges so far, and the held winners beneath experiment `number`, multiply a guarded number."""
    beneath = [held.guards.get(name, 1.0) for held in past.held if held.id < number]
    return past.guards.get(name, 1.0) * math.prod(beneath)
