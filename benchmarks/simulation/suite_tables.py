"""The table for suites. A trial has 40 benchmarks, so each cell has a twentieth of the trials."""

import math
from dataclasses import dataclass, field
from random import Random
from statistics import fmean

from msgspec.structs import replace

from autoresearchd.stats import suite
from autoresearchd.stats.comparison import Decision, Direction, Outcome, Rule
from simulation.tables import Rows
from simulation.timed_tables import FALSE_MERGES
from simulation.trials import Report, share_kept

BENCHMARKS = 40
WHOLE_PAIRS = 45  # That there is time for: 5 minutes, at 0.15 s for each benchmark.
START_UP = 3  # What starting the tool costs, in benchmarks.
SPREADS = [0.02] * 20 + [0.04] * 18 + [0.15] * 2  # Of one pair's log ratio. The first benchmark is a steady one.
SHARED_SPREAD = 0.01  # Of the noise that all benchmarks of a pair have in common.
RULE = Rule(Direction.LOWER, min_effect=0.01, max_runs=4000, by_ratio=True, is_timed=True)


@dataclass(frozen=True)
class Change:
    gains: dict[int, float] = field(default_factory=dict)  # By the number of the benchmark.
    least_kept: float = 0.0
    most_kept: float = 1.0


CHANGES = {
    "None": Change(most_kept=FALSE_MERGES),
    "A steady one gains 5%": Change({0: 0.05}, least_kept=0.9),
    "A noisier one gains 5%": Change({20: 0.05}, least_kept=0.9),
    "One gains 10%, and one loses 10%": Change({0: 0.1, 20: -0.1}, most_kept=FALSE_MERGES),
    "One gains 10%, and all others lose 2%": Change(
        dict.fromkeys(range(BENCHMARKS), -0.02) | {0: 0.1}, most_kept=FALSE_MERGES
    ),
    "One gains 10%, and one of the noisiest loses 15%": Change({0: 0.1, 39: -0.15}),
}


def by_change(report: Report) -> Rows:
    yield ["True change", "Kept", "Undecided", "Share of the time used"]
    for name, change in CHANGES.items():
        rng = report.rng("suite", name)
        trials = [_compare(change, rng) for _ in range(max(report.trials // 20, 1))]
        decisions = [decision for decision, _ in trials]
        yield [
            name,
            report.power(name, share_kept(decisions), change.least_kept, change.most_kept),
            f"{fmean(decision.outcome == Outcome.UNDECIDED for decision in decisions):.1%}",
            f"{fmean(used for _, used in trials):.0%}",
        ]


def _compare(change: Change, rng: Random) -> tuple[Decision, float]:
    """Gives the decision, and the share of the time that it took."""
    rule = RULE
    pairs = []
    used = 0.0
    in_doubt = list(range(BENCHMARKS))
    while True:
        shared = rng.gauss(0, SHARED_SPREAD)
        pairs.append({str(number): _pair(number, change, shared, rng) for number in in_doubt})
        used += (len(in_doubt) + START_UP) / (BENCHMARKS + START_UP) / WHOLE_PAIRS
        rule = replace(rule, is_cut_short=used >= 1)
        decision = suite.decide(pairs, rule, {})
        if decision.outcome == Outcome.AHEAD:
            rule = replace(rule, swapped_at=len(pairs))
        elif decision.outcome != Outcome.MORE:
            return decision, used
        in_doubt = [int(part.name) for part in decision.parts if part.is_in_doubt]


def _pair(number: int, change: Change, shared: float, rng: Random) -> tuple[float, float]:
    base = math.exp(rng.gauss(0, 0.1))  # The machine's speed, which both sides meet.
    noise = math.exp(shared + rng.gauss(0, SPREADS[number]))
    return base, base * noise * (1 - change.gains.get(number, 0.0))
