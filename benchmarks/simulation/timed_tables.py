"""The tables for the timed test. Its comparisons are long, so each cell has a fifth of the trials."""

from collections.abc import Callable
from statistics import fmean

from msgspec.structs import replace

from autoresearchd.stats import timed
from autoresearchd.stats.comparison import CONFIDENCE, Decision, Outcome, Rule
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.sequential import pair_order
from autoresearchd.stats.stopping import until_decided
from simulation import metrics
from simulation.metrics import SIGMA, Metric
from simulation.projects import Project
from simulation.tables import Rows
from simulation.trials import Report, mean_runs, share_kept

FALSE_MERGES = 0.005
MOST_PAIRS = 200
MOST_PAIRS_IF_NOISY = 50  # Such comparisons use all their pairs, and simulating 200 would take half an hour.
TOGETHER = Metric(noise=0.25)  # A pair varies by 1.8%, as on a shared core.
PAIR_SPREAD = TOGETHER.noise * SIGMA * 2**0.5

Bias = Callable[[Project, bool], float]
"""The false gain, in σ, of two fresh checkouts. It is told whether they have been swapped."""

BIASES: dict[str, Bias] = {
    "One path is 3% faster": lambda _, is_swapped: (-0.03 if is_swapped else 0.03) / SIGMA,
    "Each build varies by 0.2%": lambda project, _: project.rng.gauss(0, 0.002 * 2**0.5 / SIGMA),
}


def no_bias(project: Project, is_swapped: bool) -> float:
    return 0.0


def hard_cases(report: Report) -> Rows:
    yield ["Readings", "Kept", "Runs"]
    for name, metric in {"On a shared core": TOGETHER, **metrics.HARD_CASES}.items():
        decisions = _decisions(report, metric, gain=0)
        yield [name, _false_merges(report, name, share_kept(decisions)), f"{mean_runs(decisions):.0f}"]
    for name, bias in BIASES.items():
        decisions = _decisions(report, TOGETHER, gain=0, bias=bias)
        yield [name, _false_merges(report, name, share_kept(decisions)), f"{mean_runs(decisions):.0f}"]

    name = "Measured three times, whatever the outcome"
    attempts = [_decisions(report, metrics.NORMAL, gain=0, repeats=repeats) for repeats in range(3)]
    yield [name, _false_merges(report, name, sum(map(share_kept, attempts))), f"{sum(map(mean_runs, attempts)):.0f}"]


def by_gain(report: Report) -> Rows:
    yield ["True gain", "Kept", "Runs", "Mean estimate if kept", f"{CONFIDENCE:.0%} interval holds it"]
    detectable = timed.detectable_gain(PAIR_SPREAD, MOST_PAIRS, _rule(TOGETHER))
    least_kept = {-0.03: 0, 0: 0, 0.005: 0, detectable: 0.75, 0.02: 0.95, 0.03: 0.99, 0.1: 0.99}
    for gain, least in least_kept.items():
        name = f"{gain:+.1%}"
        decisions = _decisions(report, TOGETHER, gain / SIGMA)
        estimates = [decision.gain for decision in decisions if decision.outcome == Outcome.BETTER]
        coverage = fmean(decision.interval[0] <= gain <= decision.interval[1] for decision in decisions)
        yield [
            name,
            report.power(name, share_kept(decisions), least),
            f"{mean_runs(decisions):.0f}",
            f"{fmean(estimates):+.1%}" if estimates else "",
            report.power(f"{name}, coverage", coverage, CONFIDENCE),
        ]


def _false_merges(report: Report, name: str, rate: float) -> str:
    return report.false_merges(name, rate, most=FALSE_MERGES)


def _rule(metric: Metric) -> Rule:
    pairs = MOST_PAIRS if metric == TOGETHER else MOST_PAIRS_IF_NOISY
    return replace(metric.default_rule, is_timed=True, max_runs=2 * pairs)


def _decisions(report: Report, metric: Metric, gain: float, bias: Bias = no_bias, repeats: int = 0) -> list[Decision]:
    rng = report.rng("timed", metric, gain, repeats)
    rule = replace(_rule(metric), repeats=repeats)
    return [_compare(Project(metric, rng), gain, rule, bias) for _ in range(max(report.trials // 5, 1))]


def _compare(project: Project, gain: float, rule: Rule, bias: Bias) -> Decision:
    pairs = []
    order = pair_order(project.rng)
    seeming_gain = gain + bias(project, False)
    while True:
        pairs.append(project.pair(seeming_gain, next(order)))
        decision = until_decided(pairs, Noise(), rule)
        if decision.outcome == Outcome.AHEAD:
            rule = replace(rule, swapped_at=len(pairs))
            seeming_gain = gain + bias(project, True)
        elif decision.outcome != Outcome.MORE:
            return decision
