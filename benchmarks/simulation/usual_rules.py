"""The rules that people commonly use to decide on a gain, for comparison. Each takes a fixed number of pairs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from autoresearchd.stats.comparison import Pair, variance
from autoresearchd.stats.student import critical_value
from simulation.trials import FALSE_MERGES, Trials


@dataclass(frozen=True)
class UsualRule:
    name: str
    pairs: int
    keeps: Callable[[Sequence[Pair]], bool]

    def share_kept(self, trials: Trials, gain: float) -> float:
        kept = 0
        for project, _ in trials.after_edit():
            if self.keeps(project.pairs(gain, self.pairs)):
                kept += 1
        return kept / trials.count


def _median_is_lower(pairs: Sequence[Pair]) -> bool:
    before = median(base for base, _ in pairs)
    after = median(candidate for _, candidate in pairs)
    return after < before


def _t_test_passes(pairs: Sequence[Pair]) -> bool:
    gains = [base - candidate for base, candidate in pairs]
    standard_error = math.sqrt(variance(gains) / len(gains))
    return fmean(gains) > critical_value(FALSE_MERGES, len(gains) - 1) * standard_error


USUAL_RULES = [
    UsualRule("one run", 1, _median_is_lower),
    UsualRule("median of 3", 3, _median_is_lower),
    UsualRule("t-test", 10, _t_test_passes),
]
