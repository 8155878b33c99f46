"""The checks that measure: the candidate must beat its base by more than noise, also on the holdout."""

from msgspec.structs import replace

from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.checks import earlier_wins, regressions, simplicity
from autoresearchd.experiment.model import PASSED, Errored, Evidence, Lost, Proposal, Result
from autoresearchd.log import wording
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Reason, Series, Side
from autoresearchd.measure import terms
from autoresearchd.measure.comparing import pairs, screening
from autoresearchd.measure.comparing.paired import PairedLoop
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.runner import RunFailed
from autoresearchd.stats.comparison import Decision, Outcome
from autoresearchd.stats.stopping import WINNING, StoppingRule, until_decided


def beats_base(proposal: Proposal, bench: Bench) -> Result:
    meter = meters.create(bench.sides.runner, bench.project.with_suite(proposal.plan.baseline.suite))
    meter.keep_to(proposal.plan.baseline)
    return beats_base_with(meter, proposal, bench)


def shows_on_holdout(proposal: Proposal, bench: Bench) -> Result:
    if not bench.project.holdout:
        return PASSED
    meter = meters.create(bench.sides.runner, bench.project.with_suite(proposal.plan.baseline.suite), Series.HOLDOUT)
    return shows_on_holdout_with(meter, proposal, bench)


def beats_base_with(meter: Meter, proposal: Proposal, bench: Bench) -> Result:
    baseline = proposal.plan.baseline
    project = bench.project.with_suite(baseline.suite)
    may_be_equal = project.keep_simpler and simplicity.removes_code(bench.workspace.repository, proposal.candidate)
    comparison = _begin(Series.METRIC, proposal, bench, or_equal=may_be_equal)
    comparison.allowed_losses = regressions.allowed_losses(project, bench.past, proposal.plan)
    decision = _decide(comparison, meter, proposal, bench)
    evidence = Evidence(
        metric=terms.measurement(project, comparison, decision, baseline.unit, baseline.benchmarks),
        guards=regressions.factors(decision) if decision.outcome in WINNING else {},
        is_simpler=decision.outcome == Outcome.NO_WORSE,
    )

    if decision.outcome in WINNING:
        return evidence
    if too_much := regressions.describe(decision, comparison):
        return Lost(Reason.GUARD_FAILED, too_much, evidence=evidence)
    if decision.outcome == Outcome.WORSE:
        return Lost(Reason.WORSE, evidence=evidence)
    if decision.outcome == Outcome.UNDECIDED:
        return Lost(Reason.UNDECIDED, "measuring ended with a gain still possible", evidence=evidence)
    if decision.outcome == Outcome.BELOW_MIN_EFFECT:
        least = wording.percent(project.metric.min_effect or 0)
        detail = f"a gain, dropped only because it is below metric.min_effect ({least})"
        return Lost(Reason.NOT_BETTER, detail, evidence=evidence)
    return Lost(Reason.NOT_BETTER, evidence=evidence)


def shows_on_holdout_with(meter: Meter, proposal: Proposal, bench: Bench) -> Result:
    """Require the gain on the holdout.

    Nothing that the holdout printed goes into a detail, since details go into prompts.
    """
    comparison = _begin(Series.HOLDOUT, proposal, bench, or_equal=bench.evidence.is_simpler)
    try:
        decision = _decide(comparison, meter, proposal, bench)
    except RunFailed as failure:
        if failure.side == Side.BASE:
            return Errored(Reason.FLAKY, "the holdout failed on the base")
        return Lost(Reason.HOLDOUT_FAILED, "the candidate fails on held-out cases")
    if decision.outcome in WINNING:
        return PASSED
    if decision.outcome == Outcome.UNDECIDED and comparison.rule.is_timed:
        return Lost(Reason.UNDECIDED, "measuring ended before the gain had shown on held-out cases")
    return Lost(Reason.HOLDOUT_FAILED, "the gain does not show on held-out cases")


def _begin(series: Series, proposal: Proposal, bench: Bench, *, or_equal: bool) -> Comparison:
    comparison = bench.begin_comparison(series)
    terms.set_terms(comparison, bench.project, bench.past.segment, or_equal=or_equal)
    comparison.rule = replace(comparison.rule, repeats=bench.repeats)
    return comparison


def _decide(comparison: Comparison, meter: Meter, proposal: Proposal, bench: Bench) -> Decision:
    plan = proposal.plan
    if win := earlier_wins.find(proposal, comparison):
        decision = _take_pairs(comparison, meter, win.stopping_rule, proposal, bench)
        return win.weigh(decision, bench)

    if plan.baseline.slow and comparison.series == Series.METRIC and not plan.baseline.benchmarks:
        first_look = screening.first_look(bench.sides, meter, comparison, bench.past.segment, plan.base_tree)
        if first_look.outcome != Outcome.MORE:
            return first_look
        bench.sides.close()  # The candidate has run once more than the base, and may have left something behind.
    return _take_pairs(comparison, meter, until_decided, proposal, bench)


def _take_pairs(
    comparison: Comparison, meter: Meter, stopping: StoppingRule, proposal: Proposal, bench: Bench
) -> Decision:
    if meter.needs_warm_up and not proposal.plan.baseline.slow and not comparison.noise.constant:
        pairs.warm_up(bench.sides, meter)
    is_holdout = comparison.series == Series.HOLDOUT
    step = "holdout pair" if is_holdout else "pair"
    loop = PairedLoop(bench.sides, meter, comparison, step=step, is_flaky=bool(bench.past.segment.failures))
    decision = loop.run(stopping, shows_gain=not is_holdout)
    if comparison.why_in_turn and not is_holdout:
        bench.note(f"measured in turn, as {comparison.why_in_turn}")
    return decision
