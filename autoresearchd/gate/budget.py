"""Today's money: the cap, less what is spent, less what running experiments have reserved."""

from dataclasses import dataclass

from autoresearchd.config.schema import Agent, Config
from autoresearchd.gate import quota
from autoresearchd.log.fold.history import History

DIGITS = 6  # Sums of cents must compare equal to the cap that they add up to.


@dataclass(frozen=True)
class Budget:
    limit_usd: float
    spent_usd: float
    reserved_usd: float
    remaining_usd: float


def today(config: Config, history: History) -> Budget:
    spent, reserved = round(history.today().spent_usd, DIGITS), round(history.reserved_usd(), DIGITS)
    return Budget(config.daily_usd, spent, reserved, max(0.0, round(config.daily_usd - spent - reserved, DIGITS)))


def binds(config: Config, agent: Agent) -> bool:
    """A subscriber's dollars are list prices. The default cap only stands in for a quota that is not known."""
    return config.budget.daily_usd is not None or not quota.is_known(agent)


def reasons(config: Config, history: History, agent: Agent) -> list[str]:
    budget = today(config, history)
    need = shortfall(config, budget.remaining_usd)
    if not need or not binds(config, agent):
        return []
    may_return = not shortfall(config, round(budget.limit_usd - budget.spent_usd, DIGITS))
    when = "looks again when a running experiment ends" if may_return else "opens at midnight"
    return [f"budget: ${budget.remaining_usd:.2f} left today, {need}; {when}"]


def shortfall(config: Config, remaining_usd: float) -> str | None:
    """What an experiment needs, if that is more than remains."""
    threshold, cap = config.token_threshold.api_budget_usd, config.budget.experiment_usd
    if remaining_usd > threshold and remaining_usd >= cap:
        return None
    return f"needs more than ${threshold:.2f}" if threshold >= cap else f"needs ${cap:.2f} for an experiment"
