"""From a comparison's samples to its decision. The paired loop and `audit` both go this way."""

from dataclasses import replace
from statistics import median

from autoresearchd.log.records import Comparison, Sample, usages_of
from autoresearchd.log.words import Pairing, Side
from autoresearchd.stats import alone, ratios
from autoresearchd.stats.comparison import Decision, Outcome, Pair
from autoresearchd.stats.stopping import WINNING, StoppingRule, until_decided


def decide(comparison: Comparison, stopping: StoppingRule = until_decided) -> Decision:
    decision = stopping(comparison.pairs(), comparison.noise, comparison.rule)
    if comparison.pairing == Pairing.TOGETHER:
        return _as_if_alone(decision, comparison)
    if decision.outcome != Outcome.WORSE and _waits_longer(comparison):
        # A busy machine stretches work, but not sleep. So there, trading work for a longer sleep looks like a gain.
        when_quiet = stopping(_undisturbed_pairs(comparison), comparison.noise, comparison.rule)
        if when_quiet.outcome not in WINNING:
            return when_quiet
    return decision


def _waits_longer(comparison: Comparison) -> bool:
    """Whether the metric is a timing, of which the candidate spends more asleep or waiting for I/O."""
    usages = usages_of(comparison.samples)
    return comparison.is_timing and bool(usages) and alone.extra_wait(usages) > alone.SMALL_WAIT


def _as_if_alone(decision: Decision, comparison: Comparison) -> Decision:
    """Runs that share a core give the gain, and runs that were made alone the size."""
    before = median(base for base, _ in comparison.pairs_alone())
    after = ratios.after_gain(before, decision.gain or 0.0, comparison.rule.direction)
    return replace(decision, before=before, after=after, runs=decision.runs + len(comparison.alone))


def _undisturbed_pairs(comparison: Comparison) -> list[Pair]:
    def reading(sample: Sample) -> float:
        assert sample.usage
        return alone.undisturbed(sample.value, sample.usage, comparison.rule.direction)

    base = [reading(sample) for sample in comparison.samples if sample.side == Side.BASE]
    candidate = [reading(sample) for sample in comparison.samples if sample.side == Side.CANDIDATE]
    return list(zip(base, candidate, strict=True))
