"""What a suite's runs alone say of its pairs that ran together.

Together, a tool may time only its own process's CPU. It then sees neither a wait nor the work of a child process.
"""

from collections.abc import Sequence

from autoresearchd.log.records import Comparison, Sample
from autoresearchd.stats import alone
from autoresearchd.stats.comparison import Direction
from autoresearchd.stats.leads import Leads, leads_of

_LEAST_SHARE_SEEN = 0.25  # Of a benchmark's time alone. The machine's speed alone varies by less.
_FALSE_ALARM = 0.02  # The chance that runs alone show a loss in some benchmark, though there is none.


def unseen(comparison: Comparison, together: Sequence[Sample]) -> str | None:
    """A benchmark that spends most of its time where a run together does not look."""
    if comparison.rule.direction != Direction.LOWER:
        return None
    for sample in together:
        for name, reading in sample.benchmarks.items():
            readings_alone = [
                alone.undisturbed(run.benchmarks[name], run.usage, Direction.LOWER)
                for run in comparison.alone
                if run.side == sample.side and run.usage
            ]
            if 0 < reading < _LEAST_SHARE_SEEN * min(readings_alone):
                return name
    return None


def suspects(comparison: Comparison) -> dict[str, Leads]:
    """The benchmarks that, in runs alone, seem to lose more than they may."""
    rule = comparison.rule
    found = {}
    for name in comparison.alone[0].benchmarks:
        leads = leads_of(comparison.benchmark_alone(name), rule.direction)
        if leads.gain(leads.centre) < -rule.max_regression:
            found[name] = leads
    return found


def loser(comparison: Comparison) -> str | None:
    """A suspect whose loss is more than noise."""
    for name, leads in suspects(comparison).items():
        _, at_best = leads.bounds(_FALSE_ALARM / len(comparison.alone[0].benchmarks))
        if at_best < 0:
            return name
    return None
