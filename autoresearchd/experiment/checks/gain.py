"""The checks that measure: the candidate must beat its base by more than noise, also on the holdout."""

from msgspec import structs

from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.checks import simplicity
from autoresearchd.experiment.model import PASSED, Errored, Evidence, Lost, Proposal, Result
from autoresearchd.log import wording
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Reason, Series, Side
from autoresearchd.measure import paired, screening, terms
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.runner import RunFailed
from autoresearchd.stats.comparison import Decision, Outcome
from autoresearchd.stats.sequential import decide
from autoresearchd.stats.stopping import WINNING, StoppingRule, UntilDecided, UntilRefuted


def beats_base(proposal: Proposal, bench: Bench) -> Result:
    meter = meters.create(bench.sides.runner, bench.project, unit=proposal.plan.baseline.unit)
    return beats_base_on(meter, proposal, bench)


def shows_on_holdout(proposal: Proposal, bench: Bench) -> Result:
    if not bench.project.holdout:
        return PASSED
    meter = meters.create(bench.sides.runner, bench.project, Series.HOLDOUT)
    return shows_on_holdout_of(meter, proposal, bench)


def beats_base_on(meter: Meter, proposal: Proposal, bench: Bench) -> Result:
    project = bench.project
    may_be_equal = project.keep_simpler and simplicity.removes_code(bench.workspace.repository, proposal.candidate)
    decision, earlier = _compare(Series.METRIC, meter, proposal, bench, or_equal=may_be_equal)
    metric = terms.measurement(project, decision, proposal.plan.baseline.unit)
    measured = Evidence(metric=metric, is_simpler=decision.outcome == Outcome.NO_WORSE)

    if earlier:
        return measured + earlier
    if decision.outcome in WINNING:
        return measured
    if decision.outcome == Outcome.WORSE:
        return Lost(Reason.WORSE, evidence=measured)
    if decision.outcome == Outcome.BELOW_MIN_EFFECT:
        least = wording.percent(project.metric.min_effect or 0)
        detail = f"a gain, dropped only because it is below metric.min_effect ({least})"
        return Lost(Reason.NOT_BETTER, detail, evidence=measured)
    return Lost(Reason.NOT_BETTER, evidence=measured)


def shows_on_holdout_of(meter: Meter, proposal: Proposal, bench: Bench) -> Result:
    """Nothing that the holdout printed goes into a detail, since details go into prompts."""
    try:
        decision, earlier = _compare(Series.HOLDOUT, meter, proposal, bench, or_equal=bench.evidence.is_simpler)
    except RunFailed as failure:
        if failure.side == Side.BASE:
            return Errored(Reason.FLAKY, "the holdout failed on the base")
        return Lost(Reason.HOLDOUT_FAILED, "the candidate fails on held-out cases")
    if earlier:
        return Evidence(comparisons=earlier.comparisons)
    if decision.outcome in WINNING:
        return PASSED
    return Lost(Reason.HOLDOUT_FAILED, "the gain does not show on held-out cases")


def carried_over(comparison: Comparison, proposal: Proposal) -> Comparison:
    """Samples from a winner's earlier base, to stand for it on its new one."""
    judged_on = comparison.judged_on or comparison.base
    return structs.replace(comparison, base=proposal.plan.base, tree=proposal.candidate.tree, judged_on=judged_on)


def _compare(
    series: Series, meter: Meter, proposal: Proposal, bench: Bench, *, or_equal: bool
) -> tuple[Decision, Evidence | None]:
    """The decision, and the evidence of an earlier win if the candidate stays a winner by that alone."""
    comparison = bench.begin_comparison(series)
    comparison.rule = terms.rule_of(bench.project, series, or_equal=or_equal)
    comparison.noise = terms.noise_of(bench.project, bench.past.segment, series)
    earlier = _earlier_win(proposal, comparison)
    if earlier is None:
        return _first_comparison(comparison, meter, proposal, bench), None

    won = decide(earlier.pairs(), earlier.noise, earlier.rule)
    enough = UntilRefuted(comparison.noise, comparison.rule, won.gain or 0.0)
    decision = _take_pairs(comparison, meter, enough, proposal, bench)
    if decision.outcome in WINNING or enough.refutes(decision):
        return decision, None

    comparison.inconclusive = True
    kept = carried_over(earlier, proposal)
    bench.note("measured again on a newer base, its gain was neither shown nor ruled out, so the earlier win stands")
    return decision, Evidence(is_simpler=won.outcome == Outcome.NO_WORSE, comparisons=[kept])


def _first_comparison(comparison: Comparison, meter: Meter, proposal: Proposal, bench: Bench) -> Decision:
    plan = proposal.plan
    if plan.baseline.slow and comparison.series == Series.METRIC:
        first_look = screening.first_look(bench.sides, meter, comparison, bench.past.segment, plan.base_tree)
        if first_look.outcome != Outcome.MORE:
            return first_look
        bench.sides.close()  # The candidate has run once more than the base, and may have left something behind.
    return _take_pairs(comparison, meter, UntilDecided(comparison.noise, comparison.rule), proposal, bench)


def _take_pairs(
    comparison: Comparison, meter: Meter, enough: StoppingRule, proposal: Proposal, bench: Bench
) -> Decision:
    if meter.needs_warm_up and not proposal.plan.baseline.slow and not comparison.noise.constant:
        paired.warm_up(bench.sides, meter)
    if comparison.series == Series.HOLDOUT:
        return paired.measure(bench.sides, meter, enough, comparison.samples, step="holdout pair")
    return paired.measure(bench.sides, meter, enough, comparison.samples, shows_gain=True)


def _earlier_win(proposal: Proposal, now: Comparison) -> Comparison | None:
    """The samples by which this change won the same comparison on an earlier base, under the same evaluation."""
    win = proposal.earlier_win
    if win is None or proposal.won_in_segment != proposal.plan.baseline.segment:
        return None
    for earlier in win.comparisons:
        is_same_question = earlier.series == now.series and earlier.rule.or_equal == now.rule.or_equal
        if is_same_question and not earlier.inconclusive:
            return earlier
    return None
