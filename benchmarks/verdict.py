"""How often the verdict is wrong, and what it costs: a seeded simulation of the product's own decision code.

Prints Markdown tables, and exits 1 if a target is missed.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from random import Random
from statistics import fmean, median

from simulation import SIGMA, Metric, Project, SlowProject, project_after, usual_gain

from autoresearchd.stats.comparison import CONFIDENCE, Decision, Pair, Rule, variance
from autoresearchd.stats.noise import Noise, detectable_gain
from autoresearchd.stats.student import critical_value

FALSE_MERGES = 0.01
EARLIER_PAIRS = 20
TRIALS_PER_HISTORY = 5  # Gathering a history costs as much as a dozen trials.
NIGHT = 50  # Experiments.
DEFAULTS = Rule("lower")

NORMAL = Metric()
DRIFT = Metric(walk=0.3, jump=2)
SPIKES = Metric(slow_runs=0.1)
NOISY_CANDIDATE = Metric(candidate_noise=5)
SEEDED = Metric(noise=0, seed_noise=1)
TWO_SPEEDS = Metric(noise=0.02, slow_runs=0.5, two_speeds=True)
SMALL_GAIN = 0.003 / SIGMA

# The least power at 3σ, and the most runs for a 3σ loss, no gain and a 3σ gain.
TARGETS = {
    "Normal": (NORMAL, 0.95, (4, 7, 13)),
    "Drift": (DRIFT, 0.95, (4, 7, 13)),
    "Spikes": (SPIKES, 0.75, (4, 7, 16)),
    "Candidate 5 times as noisy": (NOISY_CANDIDATE, 0.0, (math.inf,) * 3),
}
HARD_CASES = {
    **{name: metric for name, (metric, _, _) in TARGETS.items()},
    **{f"Rounded to {step}σ": Metric(step=step) for step in (0.5, 1, 2, 4, 8)},
    "Two values, the worse in 50% of runs": replace(TWO_SPEEDS, noise=0),
    "Two values, the worse in 80% of runs": replace(TWO_SPEEDS, noise=0, slow_runs=0.8),
    "Two speeds, with a little jitter": TWO_SPEEDS,
    "Every call 0.5σ faster": Metric(trend=0.5),
    "Every call faster, no other noise": Metric(noise=0, trend=0.2),
    "Warming up: 4σ faster, then 0.7 of that, …": Metric(trend=4, decay=0.7),
    "Second run of a pair 3σ faster": Metric(second_run=3),
    "Only the seed changes": replace(SEEDED, reseeds=True),
    "Higher is better, with spikes": replace(SPIKES, direction="higher"),
    "Readings around 0": Metric(shift=-100),
    "Readings around −1e300": Metric(level=1e299, shift=-1.1e300),
}


@dataclass
class Report:
    trials: int
    seed: int
    misses: list[str] = field(default_factory=list)

    def rng(self, *cell: object) -> Random:
        """Each cell has its own stream, so that adding one leaves the others as they were."""
        return Random(repr((self.seed, cell)))

    def projects(self, metric: Metric, earlier_pairs: int) -> list[tuple[Project, Noise]]:
        rng = self.rng(metric, earlier_pairs)
        count = math.ceil(self.trials / TRIALS_PER_HISTORY)
        projects = [project_after(metric, earlier_pairs, rng) for _ in range(count)]
        return [(project, project.learn()) for project in projects]

    def trial_runs(self, projects: Sequence[tuple[Project, Noise]]) -> Iterator[tuple[Project, Noise]]:
        """A copy of a project for each trial, just after the agent's edit."""
        for trial in range(self.trials):
            original, noise = projects[trial % len(projects)]
            project = copy(original)
            project.edit()
            yield project, noise

    def decisions(self, projects: Sequence[tuple[Project, Noise]], gain: float, rule: Rule) -> list[Decision]:
        return [project.compare(gain, noise, rule)[0] for project, noise in self.trial_runs(projects)]

    def check(self, name: str, value: float, text: str, low: float = 0.0, high: float = math.inf) -> str:
        if low <= value <= high:
            return text
        self.misses.append(f"{name}: {text}")
        return f"**{text}, missed**"

    def false_merges(self, name: str, rate: float) -> str:
        return self.check(f"{name}, false merges", rate, f"{rate:.2%}", high=FALSE_MERGES)

    def power(self, name: str, rate: float, low: float, high: float = 1.0) -> str:
        return self.check(f"{name}, kept", rate, f"{rate:.1%}", low, high)

    def cost(self, name: str, mean_runs: float, most: float) -> str:
        return self.check(f"{name}, runs", mean_runs, f"{mean_runs:.2f}", high=most)


Table = Iterator[Sequence[str]]  # The header comes first.


def kept(decisions: Sequence[Decision]) -> float:
    return fmean(decision.outcome in ("better", "no_worse") for decision in decisions)


def runs(decisions: Sequence[Decision]) -> float:
    return fmean(decision.runs for decision in decisions)


def median_is_lower(pairs: Sequence[Pair]) -> bool:
    return median(candidate for _, candidate in pairs) < median(base for base, _ in pairs)


def t_test_passes(pairs: Sequence[Pair]) -> bool:
    gains = [base - candidate for base, candidate in pairs]
    return fmean(gains) > critical_value(FALSE_MERGES, len(gains) - 1) * math.sqrt(variance(gains) / len(gains))


BASELINES = {"one run": (1, median_is_lower), "median of 3": (3, median_is_lower), "t-test": (10, t_test_passes)}


def against_baselines(report: Report) -> Table:
    """Against the usual rules, after 20 earlier pairs"""
    yield "Noise", "Rule", "No gain: kept", "3σ gain: kept", "Runs: 3σ worse / no gain / 3σ gain"
    for name, (metric, least_power, most_runs) in TARGETS.items():
        projects = report.projects(metric, EARLIER_PAIRS)
        loss, null, win = (report.decisions(projects, gain, DEFAULTS) for gain in (-3, 0, 3))
        costs = [report.cost(name, runs(cell), most) for cell, most in zip((loss, null, win), most_runs, strict=True)]
        rates = report.false_merges(name, kept(null)), report.power(name, kept(win), least_power)
        yield name, "autoresearchd", *rates, " / ".join(costs)
        for rule, (count, keeps) in BASELINES.items():
            false, power = (
                fmean(keeps(project.pairs(gain, count)) for project, _ in report.trial_runs(projects))
                for gain in (0, 3)
            )
            yield "", rule, f"{false:.2%}", f"{power:.1%}", str(2 * count)


def hard_cases(report: Report) -> Table:
    """Changes that do nothing: how many are kept"""
    histories = {"No history": 0, "First experiment": 3, "After 20 pairs": EARLIER_PAIRS}
    yield "Readings", *histories
    for name, metric in HARD_CASES.items():
        rule = Rule(metric.direction)
        rates = (kept(report.decisions(report.projects(metric, pairs), 0, rule)) for pairs in histories.values())
        yield name, *(report.false_merges(name, rate) for rate in rates)


def other_limits(report: Report) -> Table:
    """Other values of max_runs: false merges on a first experiment, and the detectable gain after 20 pairs"""
    metrics = {"Normal": NORMAL, "5 times as noisy": NOISY_CANDIDATE, "Rounded to 2σ": Metric(step=2)}
    metrics["Two speeds"] = TWO_SPEEDS
    first = [report.projects(metric, 3) for metric in metrics.values()]
    later = report.projects(NORMAL, EARLIER_PAIRS)
    yield "max_runs", *metrics, "Detectable gain", "Of that size: kept"
    for max_runs in (4, 6, 8, 14, 26, 60, 200):
        name, rule = f"max_runs {max_runs}", replace(DEFAULTS, max_runs=max_runs)
        rates = [report.false_merges(name, kept(report.decisions(projects, 0, rule))) for projects in first]
        gain = median(detectable_gain(noise, rule) or 0.0 for _, noise in later) / SIGMA
        power = report.power(name, kept(report.decisions(later, gain, rule)), 0.72, 0.88)
        yield str(max_runs), *rates, f"{gain:.1f}σ", power


def by_gain(report: Report) -> Table:
    """By true gain, with normal noise, after 20 pairs"""
    projects = report.projects(NORMAL, EARLIER_PAIRS)
    yield "True gain", "Kept", "Called worse", "Runs", "Mean estimate if kept", f"{CONFIDENCE:.0%} interval holds it"
    for gain in (-3, 0, 1, 2, 3, 6):
        decisions = report.decisions(projects, gain, DEFAULTS)
        worse = fmean(decision.outcome == "worse" for decision in decisions)
        wins = [decision.gain or 0.0 for decision in decisions if decision.outcome == "better"]
        intervals = [decision.interval for decision in decisions if decision.interval]
        covered = fmean(low <= gain * SIGMA <= high for low, high in intervals)
        estimate = f"{fmean(wins) / SIGMA:.1f}σ" if wins else ""
        yield f"{gain}σ", f"{kept(decisions):.1%}", f"{worse:.1%}", f"{runs(decisions):.1f}", estimate, f"{covered:.1%}"


def quiet_metrics(report: Report) -> Table:
    """A gain of 0.3% on a first experiment"""
    yield "Metric", "Kept", "Runs"
    for name, metric, most_runs in (("Constant", Metric(noise=0), 4), ("Decided by the seed", SEEDED, 13)):
        decisions = report.decisions(report.projects(metric, 3), SMALL_GAIN, DEFAULTS)
        yield name, report.power(name, kept(decisions), 0.95), report.cost(name, runs(decisions), most_runs)


def simpler(report: Report) -> Table:
    """keep_simpler, with its margin of 1%, after 20 pairs"""
    rule = replace(DEFAULTS, or_equal=True)
    yield "One run's noise", "1% worse: kept", "Equal: kept", "Equal: runs"
    for noise in (0, 0.001, 0.003, 0.01, 0.05):
        name, projects = f"{noise:.1%}", report.projects(Metric(noise=noise / SIGMA), EARLIER_PAIRS)
        worse, equal = (report.decisions(projects, gain, rule) for gain in (-rule.margin / SIGMA, 0))
        yield (
            name,
            report.false_merges(f"keep_simpler at {name}", kept(worse)),
            f"{kept(equal):.1%}",
            f"{runs(equal):.1f}",
        )


def slow_nights(report: Report) -> Table:
    """Slow metrics: nights of 50 experiments, of which 70% lose 3σ, 15% do nothing and 15% gain 3σ"""
    yield "Noise", "Runs per experiment", "Gains kept", "No gain: kept"
    cases = (
        ("Normal", NORMAL, 3, True, 3.5, 0.9),
        ("Drift", DRIFT, 3, True, math.inf, 0.0),
        ("Spikes", SPIKES, 3, True, math.inf, 0.0),
        ("Decided by the seed; gains of 0.3%", SEEDED, SMALL_GAIN, True, 3.5, 0.9),
        ("The same, screened with a new seed", SEEDED, SMALL_GAIN, False, math.inf, 0.0),
    )
    for name, metric, win, reuses_seed, most_runs, least_power in cases:
        rng, total = report.rng("slow", name), 0
        merged: dict[float, list[bool]] = {-3: [], 0: [], win: []}
        while len(merged[0]) < report.trials:
            night = SlowProject(metric, rng, reuses_seed)
            for gain in [usual_gain(rng, win) for _ in range(NIGHT)]:
                merged[gain].append(night.experiment(gain))
            total += night.runs
        label = f"Slow, {name}"
        cost = report.cost(label, total / sum(map(len, merged.values())), most_runs)
        power = report.power(label, fmean(merged[win]), least_power)
        yield name, cost, power, report.false_merges(label, fmean(merged[0]))


TABLES: dict[str, Callable[[Report], Table]] = {
    table.__name__: table
    for table in (against_baselines, hard_cases, other_limits, by_gain, quiet_metrics, simpler, slow_nights)
}


def print_table(title: str | None, table: Table) -> None:
    header = next(table)
    print(f"### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in table:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=10_000, help="for each cell; with few, chance alone misses targets"
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=TABLES, action="append", help="print this table alone; may be repeated")
    options = parser.parse_args(arguments)
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    report = Report(options.trials, options.seed)
    for name in options.only or TABLES:
        print_table(TABLES[name].__doc__, TABLES[name](report))
    for miss in report.misses:
        print(f"Missed: {miss}", file=sys.stderr)
    return 1 if report.misses else 0


if __name__ == "__main__":
    sys.exit(main())
