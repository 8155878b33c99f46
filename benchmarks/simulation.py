"""Simulated projects, which measure and decide as the daemon does. Gains and noise are in σ, 5% of the metric."""

import math
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from autoresearchd.stats.comparison import Decision, Direction, Pair, Rule
from autoresearchd.stats.noise import Noise, Readings, learn_noise
from autoresearchd.stats.screen import needs_base_run, screen
from autoresearchd.stats.sequential import decide, pair_order

SIGMA = 0.05
BASELINE_PAIRS = 3
REMEMBERED = 40  # Comparisons that noise is learned from.


@dataclass(frozen=True)
class Metric:
    """How readings come about."""

    direction: Direction = "lower"
    level: float = 100.0
    shift: float = 0.0  # Added to every reading, to put them around or below 0.
    noise: float = 1.0  # New in every run.
    candidate_noise: float = 1.0  # Times the base's.
    seed_noise: float = 0.0  # Decided by the seed.
    reseeds: bool = False  # The candidate makes other use of the seed, so that nothing cancels.
    walk: float = 0.0  # A random step with every run.
    jump: float = 0.0  # A step up or down while the agent edits.
    slow_runs: float = 0.0  # The share of runs that are slower by `delay`.
    delay: float = 6.0  # The mean of an exponential, or the exact amount if `two_speeds`.
    two_speeds: bool = False
    trend: float = 0.0  # Each call is better than the last by this much,
    decay: float = 1.0  # times this for every call so far.
    second_run: float = 0.0  # The second run of a pair is better by this much.
    step: float = 0.0  # Readings are rounded to this, on a grid with a random origin.


@dataclass
class Project:
    """One segment of a project: its machine, its base and its history."""

    metric: Metric
    rng: Random
    history: list[Readings] = field(default_factory=list)
    wins: int = 0
    size: float = 1.0  # Of the base, against the first one.
    load: float = 0.0
    warmth: float = 0.0
    calls: int = 0
    last_seed: float = 0.0  # Of the latest pair.
    origin: float = field(init=False)

    def __post_init__(self) -> None:
        self.origin = self.rng.random()

    def edit(self) -> None:
        self.load += self.metric.jump * self.rng.choice((-1, 1))
        self.warmth, self.calls = 0.0, 0

    def seed(self) -> float:
        """A new seed, as the luck that it brings."""
        return self.rng.gauss(0, self.metric.seed_noise) if self.metric.seed_noise else 0.0

    def run(self, seed: float, gain: float | None = None) -> float:
        """One reading of a candidate with this true gain, or of the base."""
        metric, rng = self.metric, self.rng
        cost = rng.gauss(0, metric.noise)
        if gain is not None:
            cost = cost * metric.candidate_noise - gain
            seed = self.seed() if metric.reseeds else seed
        if rng.random() < metric.slow_runs:
            cost += metric.delay * (1 if metric.two_speeds else rng.expovariate(1))
        if metric.walk:
            self.load += rng.gauss(0, metric.walk)
        self.warmth += metric.trend * metric.decay**self.calls
        cost += seed - self.warmth - metric.second_run * (self.calls % 2)
        self.calls += 1
        return self._reading(cost)

    def pair(self, gain: float | None, candidate_first: bool) -> Pair:
        seed = self.last_seed = self.seed()
        if candidate_first:
            candidate = self.run(seed, gain)
            return self.run(seed), candidate
        return self.run(seed), self.run(seed, gain)

    def pairs(self, gain: float | None, count: int) -> list[Pair]:
        return [self.pair(gain, first) for first in islice(pair_order(self.rng), count)]

    def compare(self, gain: float, noise: Noise, rule: Rule) -> tuple[Decision, list[Pair]]:
        pairs: list[Pair] = []
        order = pair_order(self.rng)
        while True:
            pairs.append(self.pair(gain, next(order)))
            decision = decide(pairs, noise, rule)
            if decision.outcome != "more":
                return decision, pairs

    def record(self, pairs: list[Pair], same: bool = False) -> None:
        base, candidate = zip(*pairs, strict=True)
        self.history.append(Readings(str(self.wins), base, candidate, same))

    def merge(self, gain: float) -> None:
        self.wins += 1
        self.size *= 1 + self._sign() * SIGMA * -gain

    def learn(self) -> Noise:
        return learn_noise(self.history[-REMEMBERED:])

    def _sign(self) -> int:
        return 1 if self.metric.direction == "lower" else -1

    def _reading(self, cost: float) -> float:
        metric = self.metric
        value = self.size * math.exp(SIGMA * self.load) * (1 + self._sign() * SIGMA * cost)
        if metric.step:
            step = metric.step * SIGMA
            value = round(value / step + self.origin) * step
        return value * metric.level + metric.shift


def usual_gain(rng: Random, win: float = 3.0, loss: float = 3.0) -> float:
    """70% of candidates are worse, 15% do nothing and 15% gain."""
    return rng.choices((-loss, 0.0, win), (70, 15, 15))[0]


def project_after(metric: Metric, earlier_pairs: int, rng: Random) -> Project:
    """A baseline, then whole experiments until history holds so many pairs. With 0 there is not even a baseline."""
    project = Project(metric, rng)
    if earlier_pairs:
        project.record(project.pairs(None, BASELINE_PAIRS), same=True)
    while (room := earlier_pairs - sum(len(readings.base) for readings in project.history)) > 0:
        gain = usual_gain(rng, loss=rng.uniform(0.5, 4))
        project.edit()
        decision, pairs = project.compare(gain, project.learn(), Rule(metric.direction))
        project.record(pairs[:room])
        if decision.outcome == "better":
            project.merge(gain)
    return project


class SlowProject:
    """The thrifty path: one screening run, and pairs only for a promising candidate."""

    def __init__(self, metric: Metric, rng: Random, reuses_seed: bool = True) -> None:
        self.project = Project(metric, rng)
        self.rule = Rule(metric.direction)
        self.reuses_seed = reuses_seed
        self.base_readings: list[float] = []
        self.last_seed = 0.0
        self.waited = 0
        self.runs = 0

    def experiment(self, gain: float) -> bool:
        """Whether a candidate with this true gain was merged."""
        project = self.project
        project.edit()
        if needs_base_run(self.base_readings, self.waited):
            self._run_base()
        self.waited += 1
        self.runs += 1
        noise = project.learn()
        reading = project.run(self.last_seed if self.reuses_seed else project.seed(), gain)
        if screen(reading, self.base_readings, noise, self.rule).outcome != "more":
            return False
        return self._confirm(gain, noise)

    def _run_base(self) -> None:
        self.last_seed = self.project.seed()
        self.base_readings.append(self.project.run(self.last_seed))
        self.project.history.append(Readings(str(self.project.wins), (self.base_readings[-1],), ()))
        self.waited = 0
        self.runs += 1

    def _confirm(self, gain: float, noise: Noise) -> bool:
        decision, pairs = self.project.compare(gain, noise, self.rule)
        self.project.record(pairs)
        self.runs += decision.runs
        self.last_seed, self.waited = self.project.last_seed, 0
        if decision.outcome != "better":
            self.base_readings += [base for base, _ in pairs]
            return False
        self.project.merge(gain)
        self.base_readings = [candidate for _, candidate in pairs]
        return True
