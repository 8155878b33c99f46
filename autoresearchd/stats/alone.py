"""What runs that were made alone say of running the two sides together.

Together, a side is charged only for the work that it does on one core. That is a fair comparison if neither side waits
or spreads over cores much, and if both do so alike.
"""

from collections.abc import Sequence
from statistics import median

from autoresearchd.stats.comparison import Direction, Pair
from autoresearchd.stats.leads import leads_of
from autoresearchd.stats.usage import Usage

Usages = Sequence[tuple[Usage, Usage]]  # (base, candidate) for each pair.

SMALL_WAIT = 0.02  # Of a run's time. A smaller difference is hard to see, and matters only beside a small gain.

_BRIEFEST_CPU_SECONDS = 0.05  # A turn on the core lasts some milliseconds, and a run needs many.
_MOST_WAIT = 0.15  # Of a run's time.
_MOST_PARALLEL = 0.8  # Of a run's time. On a busy machine, a garbage collector's threads come near that.
_MOST_CORES = 1.5  # That a run was seen to use.
_PARALLEL_SLACK = 0.06
_CONTRADICTED = 0.002  # The chance, at one look, that runs alone deny a true gain.


def obstacle(runs: Sequence[Usage]) -> str | None:
    """Why a program that ran like this cannot be timed on a shared core."""
    if median(run.waited / run.undisturbed for run in runs) > _MOST_WAIT:
        return "it sleeps or waits for I/O"
    is_parallel = median(run.parallel for run in runs) > _MOST_PARALLEL
    if is_parallel or median(run.cpu / run.wall for run in runs) > _MOST_CORES:
        return "it uses several cores"
    if median(run.cpu for run in runs) < _BRIEFEST_CPU_SECONDS:
        return "a run is too brief"
    return None


def difference(usages: Usages, slack: float = SMALL_WAIT) -> str | None:
    """How the candidate spends its time otherwise than the base. It may wait longer by `slack` of a run."""
    if extra_wait(usages) > slack:
        return "the candidate waits longer than the base"
    if extra_wait(usages) < -SMALL_WAIT:
        return "the candidate waits less than the base"
    of_base = median(base.parallel for base, _ in usages)
    change = median(candidate.parallel - base.parallel for base, candidate in usages)
    if abs(change) > _PARALLEL_SLACK + of_base / 2:  # The more of it there is, the more it varies.
        return "the candidate uses the cores otherwise than the base"
    return None


def extra_wait(usages: Usages) -> float:
    """By what share of the base's time the candidate waits longer, in the median pair."""
    return median((candidate.waited - base.waited) / base.undisturbed for base, candidate in usages)


def supports(pairs: Sequence[Pair], direction: Direction, gain: float) -> bool:
    """Whether runs alone point to a good part of a gain that was measured together."""
    leads = leads_of(pairs, direction)
    return leads.gain(leads.centre) > gain / 2


def contradicts(pairs: Sequence[Pair], direction: Direction, gain: float) -> bool:
    """Whether runs alone fall short of a gain that was measured together, by more than their noise."""
    _, at_best = leads_of(pairs, direction).bounds(_CONTRADICTED)
    return at_best < gain and not supports(pairs, direction, gain)


def undisturbed(reading: float, usage: Usage, direction: Direction) -> float:
    """A time, or a rate, as it would have been on a quiet machine."""
    if direction == Direction.LOWER:
        return reading * usage.undisturbed / usage.wall
    return reading * usage.wall / usage.undisturbed
