"""Simulates held winners that are judged again each time the user commits. Exits 1 if a target is missed.

python benchmarks/held_winners.py [--trials N]
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from simulation.metrics import Metric
from simulation.projects import Project, project_after

from autoresearchd.stats.comparison import Decision, Outcome, Pair
from autoresearchd.stats.sequential import pair_order
from autoresearchd.stats.stopping import WINNING, UntilRefuted, until_decided

EARLIER_PAIRS = 20


@dataclass(frozen=True)
class Scenario:
    title: str
    gain: float  # In deviations of one run, when it won.
    gain_since: float
    commits: int
    least: float = 0.0  # The share that must still be held.
    most: float = 1.0


SCENARIOS = [
    Scenario("A 2σ gain, after 5 unrelated commits", 2, 2, 5, least=0.98),
    Scenario("A 6σ gain, after 5 unrelated commits", 6, 6, 5, least=0.98),
    Scenario("A 2σ gain that a commit has made void", 2, 0, 1, most=0.05),
    Scenario("A 6σ gain that a commit has made void", 6, 0, 1, most=0.02),
    Scenario("A 2σ gain that a commit has turned into a 2σ loss", 2, -2, 1, most=0.02),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    print("| Winner | Still held | Under a new candidate's test |\n|---|---|---|")
    is_met = True
    for scenario in SCENARIOS:
        held = share_held(scenario, trials, as_new=False)
        as_new = share_held(scenario, trials, as_new=True)
        is_on_target = scenario.least <= held <= scenario.most
        is_met = is_met and is_on_target
        print(f"| {scenario.title} | {held:.1%}{'' if is_on_target else ' MISSED'} | {as_new:.1%} |")
    return 0 if is_met else 1


def share_held(scenario: Scenario, trials: int, *, as_new: bool) -> float:
    rng = Random(scenario.title)
    return sum(stays_held(scenario, rng, as_new=as_new) for _ in range(trials)) / trials


def stays_held(scenario: Scenario, rng: Random, *, as_new: bool) -> bool:
    project = project_after(Metric(), EARLIER_PAIRS, rng)
    noise = project.learn()
    rule = project.metric.default_rule
    usual_test = partial(until_decided, noise=noise, rule=rule)
    won = measure(project, scenario.gain, usual_test)
    while won.outcome not in WINNING:
        won = measure(project, scenario.gain, usual_test)

    for _ in range(scenario.commits):
        winners_test = UntilRefuted(won.gain)
        decision = measure(
            project, scenario.gain_since, usual_test if as_new else partial(winners_test, noise=noise, rule=rule)
        )
        if decision.outcome in WINNING:
            won = decision
        elif as_new or winners_test.refutes(decision, noise, rule):
            return False
    return True


def measure(project: Project, gain: float, enough: Callable[[list[Pair]], Decision]) -> Decision:
    pairs = []
    order = pair_order(project.rng)
    while True:
        pairs.append(project.pair(gain, next(order)))
        decision = enough(pairs)
        if decision.outcome != Outcome.MORE:
            return decision


if __name__ == "__main__":
    sys.exit(main())
