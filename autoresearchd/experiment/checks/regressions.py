"""What each benchmark of a suite has lost over all our merges. It is kept among the guards' factors."""

from autoresearchd.base.text import listing
from autoresearchd.config.schema import Project
from autoresearchd.experiment.checks import guards
from autoresearchd.experiment.model import Plan
from autoresearchd.log.fold.past import Past
from autoresearchd.log.records import Comparison
from autoresearchd.stats.comparison import Decision, Direction, Outcome, Part

_PREFIX = "benchmark "


def factors(decision: Decision) -> dict[str, float]:
    """By what a change multiplies each benchmark."""
    measured = [part for part in decision.parts if min(part.decision.before, part.decision.after) > 0]
    return {_PREFIX + part.name: part.decision.after / part.decision.before for part in measured}


def allowed_losses(project: Project, past: Past, plan: Plan) -> dict[str, float]:
    """What is left of `max_regression`, where earlier merges have used some. An earlier gain does not add to it."""
    limit = project.metric.max_regression
    allowed = {}
    for name in plan.baseline.benchmarks:
        earlier = guards.earlier_factor(_PREFIX + name, past, plan.number)
        if project.direction == Direction.LOWER:
            left = (1 + limit) / earlier - 1
        else:
            left = 1 - (1 - limit) / earlier
        if earlier != 1 and left < limit:
            allowed[name] = max(left, 0.0)
    return allowed


def describe(decision: Decision, comparison: Comparison) -> str:
    """Name the benchmarks that lost too much. Empty if none did."""
    losers = [part for part in decision.parts if part.decision.outcome == Outcome.WORSE]
    if not losers:
        return ""
    losses = listing([_loss(part, comparison) for part in losers], most=3)
    return f"{losses}; the limit is {comparison.rule.max_regression:.1%} over all merges"


def _loss(part: Part, comparison: Comparison) -> str:
    if part.decision.gain is None:
        return f"{part.name} went 0 → {part.decision.after:g}"
    text = f"{part.name} is {-part.decision.gain:.1%} worse"
    if part.name in comparison.allowed_losses:
        text += f" with {comparison.allowed_losses[part.name]:.1%} left to lose"
    return text
