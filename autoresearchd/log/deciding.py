"""From a comparison's samples to its decision. The paired loop and `audit` both go this way."""

from statistics import median

from msgspec import structs
from msgspec.structs import replace

from autoresearchd.log.records import Comparison, Sample, pairs_of, suite_pairs_of, usages_of
from autoresearchd.log.words import Pairing
from autoresearchd.stats import alone, ratios, suite
from autoresearchd.stats.comparison import Decision, Direction, Outcome, Pair
from autoresearchd.stats.stopping import WINNING, StoppingRule, until_decided


def decide(comparison: Comparison, stopping: StoppingRule = until_decided) -> Decision:
    """Judge a comparison by its samples so far. A suite has a test of its own, in place of `stopping`."""
    decision = _test(comparison.samples, comparison, stopping)
    if comparison.pairing == Pairing.TOGETHER:
        return _as_if_alone(decision, comparison)
    if decision.outcome != Outcome.WORSE and _waits_longer(comparison):
        # A busy machine stretches work, but not sleep. So there, trading work for a longer sleep looks like a gain.
        undisturbed = [_undisturbed(sample, comparison.rule.direction) for sample in comparison.samples]
        when_quiet = _test(undisturbed, comparison, stopping)
        if when_quiet.outcome not in WINNING:
            return when_quiet
    return decision


def _test(samples: list[Sample], comparison: Comparison, stopping: StoppingRule) -> Decision:
    if of_suite := suite_pairs_of(samples):
        return suite.decide(of_suite, comparison.rule, comparison.allowed_losses)
    return stopping(pairs_of(samples), comparison.noise, comparison.rule)


def _waits_longer(comparison: Comparison) -> bool:
    """Whether the metric is a timing, of which the candidate spends more asleep or waiting for I/O."""
    usages = usages_of(comparison.samples)
    return comparison.is_timing and bool(usages) and alone.extra_wait(usages) > alone.SMALL_WAIT


def _as_if_alone(decision: Decision, comparison: Comparison) -> Decision:
    """Runs that share a core give the gain, and runs that were made alone the size."""
    direction = comparison.rule.direction
    parts = [
        replace(part, decision=_resized(part.decision, comparison.benchmark_alone(part.name), direction))
        for part in decision.parts
    ]
    resized = _resized(decision, comparison.pairs_alone(), direction)
    return replace(resized, runs=decision.runs + len(comparison.alone), parts=tuple(parts))


def _resized(decision: Decision, pairs_alone: list[Pair], direction: Direction) -> Decision:
    before = median(base for base, _ in pairs_alone)
    return replace(decision, before=before, after=ratios.after_gain(before, decision.gain or 0.0, direction))


def _undisturbed(sample: Sample, direction: Direction) -> Sample:
    usage = sample.usage
    assert usage
    benchmarks = {name: alone.undisturbed(value, usage, direction) for name, value in sample.benchmarks.items()}
    return structs.replace(sample, value=alone.undisturbed(sample.value, usage, direction), benchmarks=benchmarks)
