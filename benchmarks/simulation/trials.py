"""Repeats a comparison many times, and holds the results against their targets."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from random import Random
from statistics import fmean

from autoresearchd.stats.comparison import Decision, Outcome, Rule
from autoresearchd.stats.noise import Noise
from simulation.metrics import Metric
from simulation.projects import Project, project_after

FALSE_MERGES = 0.01  # The promise: a change that does nothing is merged less often than this.
TRIALS_PER_HISTORY = 5  # Gathering a history costs as much as a dozen trials.


@dataclass
class Trials:
    """Projects with their histories behind them, on which `count` independent comparisons can be made."""

    count: int
    projects: list[Project]
    noises: list[Noise]  # What each project has learned.

    def decisions(self, gain: float, rule: Rule) -> list[Decision]:
        """Judges a candidate with this true gain in each trial."""
        decisions = []
        for project, noise in self.after_edit():
            decision, _ = project.compare(gain, noise, rule)
            decisions.append(decision)
        return decisions

    def after_edit(self) -> Iterator[tuple[Project, Noise]]:
        """Yields a copy of a project for each trial, just after the agent's edit."""
        for trial in range(self.count):
            index = trial % len(self.projects)
            project = copy(self.projects[index])
            project.edit()
            yield project, self.noises[index]


@dataclass
class Report:
    """One run of the benchmark. Its checks return the text of a table's cell, and collect the missed targets."""

    trials: int
    seed: int
    misses: list[str] = field(default_factory=list)

    def rng(self, *cell: object) -> Random:
        """Gives each cell its own stream, so that adding one leaves the others as they were."""
        return Random(repr((self.seed, cell)))

    def prepare(self, metric: Metric, earlier_pairs: int) -> Trials:
        rng = self.rng(metric, earlier_pairs)
        histories = math.ceil(self.trials / TRIALS_PER_HISTORY)
        projects = [project_after(metric, earlier_pairs, rng) for _ in range(histories)]
        return Trials(self.trials, projects, [project.learn() for project in projects])

    def false_merges(self, name: str, rate: float, most: float = FALSE_MERGES) -> str:
        return self._cell(f"{name}, false merges", f"{rate:.2%}", is_met=rate <= most)

    def power(self, name: str, rate: float, least: float, most: float = 1.0) -> str:
        return self._cell(f"{name}, kept", f"{rate:.1%}", is_met=least <= rate <= most)

    def cost(self, name: str, runs: float, most: float) -> str:
        return self._cell(f"{name}, runs", f"{runs:.2f}", is_met=runs <= most)

    def _cell(self, name: str, text: str, *, is_met: bool) -> str:
        if is_met:
            return text
        self.misses.append(f"{name}: {text}")
        return f"**{text}, missed**"


def share_kept(decisions: Sequence[Decision]) -> float:
    kept = [decision for decision in decisions if decision.outcome in (Outcome.BETTER, Outcome.NO_WORSE)]
    return len(kept) / len(decisions)


def mean_runs(decisions: Sequence[Decision]) -> float:
    return fmean(decision.runs for decision in decisions)
