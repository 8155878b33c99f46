"""Simulated projects, which measure and decide as the daemon does."""

import math
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from autoresearchd.stats.comparison import Decision, Outcome, Pair, Rule
from autoresearchd.stats.noise import Noise, Readings, learn_noise
from autoresearchd.stats.screen import needs_base_run, screen
from autoresearchd.stats.sequential import pair_order
from autoresearchd.stats.stopping import until_decided
from simulation.metrics import SIGMA, Metric

BASELINE_PAIRS = 3
REMEMBERED = 40  # Noise is learned from so many of the latest comparisons.


@dataclass
class Project:
    """One segment of a project: its machine, its base and its history."""

    metric: Metric
    rng: Random
    history: list[Readings] = field(default_factory=list)
    wins: int = 0
    size: float = 1.0  # Of the base, against the first one.
    load: float = 0.0  # Of the machine, which drifts.
    warmth: float = 0.0  # How much better the runs have got since the last edit.
    calls: int = 0  # The runs since the last edit.
    last_seed: float = 0.0  # Of the latest pair.
    origin: float = field(init=False)  # Of the grid to which readings are rounded.

    def __post_init__(self) -> None:
        self.origin = self.rng.random()

    def compare(self, gain: float, noise: Noise, rule: Rule) -> tuple[Decision, list[Pair]]:
        """Measures a candidate with this true gain until there is a decision."""
        pairs = []
        order = pair_order(self.rng)
        while True:
            pairs.append(self.pair(gain, candidate_first=next(order)))
            decision = until_decided(pairs, noise, rule)
            if decision.outcome != Outcome.MORE:
                return decision, pairs

    def pairs(self, gain: float | None, count: int) -> list[Pair]:
        order = islice(pair_order(self.rng), count)
        return [self.pair(gain, candidate_first) for candidate_first in order]

    def pair(self, gain: float | None, candidate_first: bool) -> Pair:
        self.last_seed = self.new_seed()
        if candidate_first:
            candidate = self.run(self.last_seed, gain)
            base = self.run(self.last_seed)
        else:
            base = self.run(self.last_seed)
            candidate = self.run(self.last_seed, gain)
        return base, candidate

    def run(self, seed: float, gain: float | None = None) -> float:
        """Takes one reading of a candidate with this true gain or, without one, of the base."""
        metric = self.metric
        cost = self.rng.gauss(0, metric.noise)
        if gain is not None:
            cost = cost * metric.candidate_noise - gain
            if metric.reseeds:
                seed = self.new_seed()
        if self.rng.random() < metric.slow_runs:
            cost += self._delay()
        if metric.walk:
            self.load += self.rng.gauss(0, metric.walk)
        self.warmth += metric.trend * metric.decay**self.calls
        cost += seed - self.warmth - self._advantage_of_position()
        self.calls += 1
        return self._reading(cost)

    def new_seed(self) -> float:
        """Draws a seed, which is represented by the luck that it brings."""
        if not self.metric.seed_noise:
            return 0.0
        return self.rng.gauss(0, self.metric.seed_noise)

    def edit(self) -> None:
        """Lets the time of an agent's edit pass, in which the machine's load jumps and its caches go cold."""
        self.load += self.metric.jump * self.rng.choice((-1, 1))
        self.warmth = 0.0
        self.calls = 0

    def record(self, pairs: list[Pair], same: bool = False) -> None:
        base, candidate = zip(*pairs, strict=True)
        self.history.append(Readings(self.tree, base, candidate, same))

    def merge(self, gain: float) -> None:
        self.wins += 1
        self.size *= self.metric.factor(-gain)

    def learn(self) -> Noise:
        return learn_noise(self.history[-REMEMBERED:])

    @property
    def tree(self) -> str:
        """A name for the present base."""
        return str(self.wins)

    @property
    def recorded_pairs(self) -> int:
        return sum(len(readings.base) for readings in self.history)

    def _delay(self) -> float:
        if self.metric.two_speeds:
            return self.metric.delay
        return self.metric.delay * self.rng.expovariate(1)

    def _advantage_of_position(self) -> float:
        is_second_of_pair = self.calls % 2 == 1
        return self.metric.second_run if is_second_of_pair else 0.0

    def _reading(self, cost: float) -> float:
        metric = self.metric
        value = self.size * math.exp(SIGMA * self.load) * metric.factor(cost)
        if metric.step:
            step = metric.step * SIGMA
            value = round(value / step + self.origin) * step
        return value * metric.level + metric.shift


def project_after(metric: Metric, earlier_pairs: int, rng: Random) -> Project:
    """Runs a baseline, then experiments until history holds so many pairs. With 0 there is not even a baseline."""
    project = Project(metric, rng)
    if earlier_pairs:
        project.record(project.pairs(None, BASELINE_PAIRS), same=True)
    while project.recorded_pairs < earlier_pairs:
        gain = usual_gain(rng, loss=rng.uniform(0.5, 4))
        project.edit()
        decision, pairs = project.compare(gain, project.learn(), metric.default_rule)
        room = earlier_pairs - project.recorded_pairs
        project.record(pairs[:room])
        if decision.outcome == Outcome.BETTER:
            project.merge(gain)
    return project


def usual_gain(rng: Random, win: float = 3.0, loss: float = 3.0) -> float:
    """Draws a candidate's true gain: 70% are worse, 15% do nothing and 15% gain."""
    [gain] = rng.choices((-loss, 0.0, win), weights=(70, 15, 15))
    return gain


class SlowProject:
    """A project with a slow metric: it takes one screening run, and pairs only for a promising candidate."""

    def __init__(self, metric: Metric, rng: Random, reuses_seed: bool = True) -> None:
        self.project = Project(metric, rng)
        self.rule = metric.default_rule
        self.reuses_seed = reuses_seed
        self.base_readings: list[float] = []
        self.last_seed = 0.0  # Of the latest base reading.
        self.waited = 0  # The experiments since the latest base reading.
        self.runs = 0

    def experiment(self, gain: float) -> bool:
        """Tries a candidate with this true gain, and tells whether it was merged."""
        self.project.edit()
        if needs_base_run(self.base_readings, self.waited):
            self._run_base()
        self.waited += 1
        noise = self.project.learn()
        reading = self._run_candidate(gain)
        if screen(reading, self.base_readings, noise, self.rule).outcome != Outcome.MORE:
            return False
        return self._confirm(gain, noise)

    def _run_base(self) -> None:
        self.last_seed = self.project.new_seed()
        reading = self.project.run(self.last_seed)
        self.base_readings.append(reading)
        self.project.history.append(Readings(self.project.tree, base=(reading,), candidate=()))
        self.waited = 0
        self.runs += 1

    def _run_candidate(self, gain: float) -> float:
        self.runs += 1
        if self.reuses_seed:
            return self.project.run(self.last_seed, gain)
        return self.project.run(self.project.new_seed(), gain)

    def _confirm(self, gain: float, noise: Noise) -> bool:
        decision, pairs = self.project.compare(gain, noise, self.rule)
        self.project.record(pairs)
        self.runs += decision.runs
        self.last_seed = self.project.last_seed
        self.waited = 0
        if decision.outcome != Outcome.BETTER:
            self.base_readings += [base for base, _ in pairs]
            return False
        self.project.merge(gain)
        self.base_readings = [candidate for _, candidate in pairs]
        return True
