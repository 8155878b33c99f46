"""The smallest gain that a project's comparisons would show, and what would make it smaller."""

from msgspec.structs import replace

from autoresearchd.config.choices import PairingChoice
from autoresearchd.config.schema import Project
from autoresearchd.log import wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Pairing
from autoresearchd.measure import terms
from autoresearchd.measure.comparing.budget import Budget
from autoresearchd.stats import noise, timed


def of(project: Project, segment: Segment) -> float | None:
    """The gain that would be kept four times in five, or None while the noise is not known."""
    rule = terms.rule_of(project, segment)
    calibration = segment.calibration
    if not rule.is_timed:
        learned = terms.noise_of(project, segment)
        if calibration:  # It is newer than what was learned.
            learned = replace(learned, paired=calibration.spread_in_turn)
        return noise.detectable_gain(learned, rule)
    if calibration is None:
        return None
    pairs = min(Budget(project.metric).pairs(calibration.pair_seconds), rule.max_pairs)
    return timed.detectable_gain(calibration.spread, pairs, rule)


def is_above(limit: float, project: Project, segment: Segment) -> bool:
    """Whether noise hides a gain of `limit`. A project that asks for large gains only need not see small ones."""
    smallest = of(project, segment)
    return smallest is not None and smallest > max(limit, 2 * (project.metric.min_effect or 0))


def describe(project: Project, segment: Segment) -> str | None:
    """The noise, and the gain that shows through it. None while that is not known."""
    smallest = of(project, segment)
    if smallest is None:
        return None
    if smallest >= 1:
        return f"{_describe_noise(project, segment)}, so no gain will show"
    return f"{_describe_noise(project, segment)}, so gains from about {wording.size(smallest)} will show"


def advice(project: Project, segment: Segment) -> str:
    metric = project.metric
    steps = ["quieten the machine", "make the benchmark steadier"]
    if metric.pairing == PairingChoice.IN_TURN:
        steps.append("remove `metric.pairing`")
    if metric.max_runs or not terms.is_timed(project, segment):
        steps.append("raise `metric.max_runs`")
    else:
        steps.append("raise `metric.max_minutes`")
    return f"To see smaller gains, {', '.join(steps[:-1])}, or {steps[-1]}."


def _describe_noise(project: Project, segment: Segment) -> str:
    calibration = segment.calibration
    if calibration and not terms.is_timed(project, segment):
        return f"{wording.size(calibration.spread_in_turn)} a pair"
    if calibration:
        text = f"{wording.size(calibration.spread)} a pair, run {calibration.pairing.in_words}"
        if calibration.pairing == Pairing.IN_TURN and calibration.detail:
            text += f" as {calibration.detail}"
        return text
    learned = terms.noise_of(project, segment)
    of_one_run = learned.relative or 0
    text = f"{wording.size(of_one_run)} a run"
    if learned.paired is not None and learned.paired < of_one_run:
        text += f" but {wording.size(learned.paired)} within a pair"
    return text
