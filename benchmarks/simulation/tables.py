"""The tables of the benchmark, with their targets. Each function yields its header, and then its rows."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from msgspec.structs import replace

from autoresearchd.stats.comparison import CONFIDENCE, Decision, Direction, Outcome, Rule
from autoresearchd.stats.noise import detectable_gain
from simulation import metrics
from simulation.metrics import SIGMA, Metric
from simulation.projects import BASELINE_PAIRS, SlowProject, usual_gain
from simulation.trials import FALSE_MERGES, Report, Trials, mean_runs, share_kept
from simulation.usual_rules import USUAL_RULES

Rows = Iterator[list[str]]

DEFAULTS = Rule(Direction.LOWER, by_ratio=True)
EARLIER_PAIRS = 20
EXPERIMENTS_A_NIGHT = 50
CLEAR_GAIN = 3  # In σ.
SMALL_GAIN = 0.003 / SIGMA  # 0.3% of the metric.
# For a gain in σ, the least and the most that may be kept.
KEPT_BY_GAIN = {-3: (0, FALSE_MERGES), 0: (0, FALSE_MERGES), 1: (0, 1), 2: (0, 1), 3: (0.95, 1), 6: (0.99, 1)}


@dataclass(frozen=True)
class Target:
    name: str
    metric: Metric
    least_power: float = 0.0  # The share of clear gains that must be kept.
    most_runs_for_loss: float = math.inf
    most_runs_for_nothing: float = math.inf
    most_runs_for_gain: float = math.inf


TARGETS = [
    Target("Normal", metrics.NORMAL, 0.95, most_runs_for_loss=4, most_runs_for_nothing=7, most_runs_for_gain=13),
    Target("Drift", metrics.DRIFT, 0.95, most_runs_for_loss=4, most_runs_for_nothing=7, most_runs_for_gain=13),
    Target("Spikes", metrics.SPIKES, 0.75, most_runs_for_loss=4, most_runs_for_nothing=7, most_runs_for_gain=16),
    Target("Candidate 5 times as noisy", metrics.NOISY_CANDIDATE),
]


@dataclass(frozen=True)
class SlowTarget:
    name: str
    metric: Metric
    gain: float  # Of the candidates that gain.
    reuses_seed: bool = True
    most_runs: float = math.inf  # For one experiment, on average.
    least_power: float = 0.0


SLOW_TARGETS = [
    SlowTarget("Normal", metrics.NORMAL, CLEAR_GAIN, most_runs=3.5, least_power=0.9),
    SlowTarget("Drift", metrics.DRIFT, CLEAR_GAIN),
    SlowTarget("Spikes", metrics.SPIKES, CLEAR_GAIN),
    SlowTarget("Decided by the seed; gains of 0.3%", metrics.SEEDED, SMALL_GAIN, most_runs=3.5, least_power=0.9),
    SlowTarget("The same, screened with a new seed", metrics.SEEDED, SMALL_GAIN, reuses_seed=False),
]


def against_baselines(report: Report) -> Rows:
    yield ["Noise", "Rule", "No gain: kept", "3σ gain: kept", "Runs: 3σ worse / no gain / 3σ gain"]
    for target in TARGETS:
        trials = report.prepare(target.metric, EARLIER_PAIRS)
        yield _row_of_our_rule(report, target, trials)
        for rule in USUAL_RULES:
            false_merges = rule.share_kept(trials, 0)
            power = rule.share_kept(trials, CLEAR_GAIN)
            yield ["", rule.name, f"{false_merges:.2%}", f"{power:.1%}", str(2 * rule.pairs)]


def _row_of_our_rule(report: Report, target: Target, trials: Trials) -> list[str]:
    loss = trials.decisions(-CLEAR_GAIN, DEFAULTS)
    nothing = trials.decisions(0, DEFAULTS)
    gain = trials.decisions(CLEAR_GAIN, DEFAULTS)
    costs = [
        report.cost(target.name, mean_runs(loss), target.most_runs_for_loss),
        report.cost(target.name, mean_runs(nothing), target.most_runs_for_nothing),
        report.cost(target.name, mean_runs(gain), target.most_runs_for_gain),
    ]
    false_merges = report.false_merges(target.name, share_kept(nothing))
    power = report.power(target.name, share_kept(gain), target.least_power)
    return [target.name, "autoresearchd", false_merges, power, " / ".join(costs)]


def hard_cases(report: Report) -> Rows:
    yield ["Readings", "No history", "First experiment", f"After {EARLIER_PAIRS} pairs"]
    for name, metric in metrics.HARD_CASES.items():
        row = [name]
        for earlier_pairs in (0, BASELINE_PAIRS, EARLIER_PAIRS):
            decisions = report.prepare(metric, earlier_pairs).decisions(0, metric.default_rule)
            row.append(report.false_merges(name, share_kept(decisions)))
        yield row


def other_limits(report: Report) -> Rows:
    columns = {
        "Normal": metrics.NORMAL,
        "5 times as noisy": metrics.NOISY_CANDIDATE,
        "Rounded to 2σ": Metric(step=2),
        "Two speeds": metrics.TWO_SPEEDS,
    }
    first_experiments = [report.prepare(metric, BASELINE_PAIRS) for metric in columns.values()]
    later = report.prepare(metrics.NORMAL, EARLIER_PAIRS)
    yield ["max_runs", *columns, "Detectable gain", "Of that size: kept"]
    for max_runs in (4, 6, 8, 14, 26, 60, 200):
        name = f"max_runs {max_runs}"
        rule = replace(DEFAULTS, max_runs=max_runs)
        row = [str(max_runs)]
        for trials in first_experiments:
            row.append(report.false_merges(name, share_kept(trials.decisions(0, rule))))
        gain = median(detectable_gain(noise, rule) or 0.0 for noise in later.noises) / SIGMA
        row.append(f"{gain:.1f}σ")
        row.append(report.power(name, share_kept(later.decisions(gain, rule)), least=0.72, most=0.88))
        yield row


def by_gain(report: Report) -> Rows:
    trials = report.prepare(metrics.NORMAL, EARLIER_PAIRS)
    yield ["True gain", "Kept", "Called worse", "Runs", "Mean estimate if kept", f"{CONFIDENCE:.0%} interval holds it"]
    for gain, (least, most) in KEPT_BY_GAIN.items():
        decisions = trials.decisions(gain, DEFAULTS)
        called_worse = [decision for decision in decisions if decision.outcome == Outcome.WORSE]
        yield [
            f"{gain}σ",
            report.power(f"A gain of {gain}σ", share_kept(decisions), least, most),
            f"{len(called_worse) / len(decisions):.1%}",
            f"{mean_runs(decisions):.1f}",
            _mean_estimate_if_kept(decisions),
            f"{_coverage(decisions, gain * SIGMA):.1%}",
        ]


def _mean_estimate_if_kept(decisions: Sequence[Decision]) -> str:
    estimates = [decision.gain or 0.0 for decision in decisions if decision.outcome == Outcome.BETTER]
    if not estimates:
        return ""
    return f"{fmean(estimates) / SIGMA:.1f}σ"


def _coverage(decisions: Sequence[Decision], true_gain: float) -> float:
    """Returns the share of the intervals that hold the true gain."""
    intervals = [decision.interval for decision in decisions if decision.interval]
    holding = [(low, high) for low, high in intervals if low <= true_gain <= high]
    return len(holding) / len(intervals)


def quiet_metrics(report: Report) -> Rows:
    yield ["Metric", "Kept", "Runs"]
    yield _row_of_quiet_metric(report, "Constant", metrics.CONSTANT, most_runs=4)
    yield _row_of_quiet_metric(report, "Decided by the seed", metrics.SEEDED, most_runs=13)


def _row_of_quiet_metric(report: Report, name: str, metric: Metric, most_runs: float) -> list[str]:
    decisions = report.prepare(metric, BASELINE_PAIRS).decisions(SMALL_GAIN, DEFAULTS)
    power = report.power(name, share_kept(decisions), least=0.95)
    cost = report.cost(name, mean_runs(decisions), most_runs)
    return [name, power, cost]


def simpler(report: Report) -> Rows:
    rule = replace(DEFAULTS, or_equal=True)
    yield ["One run's noise", "1% worse: kept", "Equal: kept", "Equal: runs"]
    for noise in (0, 0.001, 0.003, 0.01, 0.05):
        name = f"{noise:.1%}"
        trials = report.prepare(Metric(noise=noise / SIGMA), EARLIER_PAIRS)
        worse = trials.decisions(-rule.margin / SIGMA, rule)
        equal = trials.decisions(0, rule)
        false_merges = report.false_merges(f"keep_simpler at {name}", share_kept(worse))
        yield [name, false_merges, f"{share_kept(equal):.1%}", f"{mean_runs(equal):.1f}"]


def slow_nights(report: Report) -> Rows:
    yield ["Noise", "Runs per experiment", "Gains kept", "No gain: kept"]
    for target in SLOW_TARGETS:
        yield _row_of_slow_nights(report, target)


def _row_of_slow_nights(report: Report, target: SlowTarget) -> list[str]:
    """Simulates whole nights, until enough candidates that do nothing have been tried."""
    rng = report.rng("slow", target.name)
    tried: Counter[float] = Counter()  # By true gain.
    merged: Counter[float] = Counter()
    runs = 0
    while tried[0] < report.trials:
        night = SlowProject(target.metric, rng, target.reuses_seed)
        gains = [usual_gain(rng, target.gain) for _ in range(EXPERIMENTS_A_NIGHT)]
        for gain in gains:
            tried[gain] += 1
            if night.experiment(gain):
                merged[gain] += 1
        runs += night.runs
    label = f"Slow, {target.name}"
    cost = report.cost(label, runs / tried.total(), target.most_runs)
    power = report.power(label, merged[target.gain] / tried[target.gain], target.least_power)
    false_merges = report.false_merges(label, merged[0] / tried[0])
    return [target.name, cost, power, false_merges]
