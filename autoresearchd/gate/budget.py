"""Today's money: the cap, less what is spent, less what running experiments have reserved."""

from typing import Self

from msgspec import Struct

from autoresearchd.config.schema import Agent, Config
from autoresearchd.gate import quota
from autoresearchd.log.fold.history import History

DIGITS = 6  # Sums of cents must compare equal to the cap that they add up to.


class Budget(Struct, frozen=True):
    limit_usd: float
    spent_usd: float
    reserved_usd: float
    remaining_usd: float

    @classmethod
    def of(cls, limit_usd: float, spent_usd: float, reserved_usd: float) -> Self:
        """Round the sums, and work out what remains."""
        spent_usd = round(spent_usd, DIGITS)
        reserved_usd = round(reserved_usd, DIGITS)
        remaining_usd = round(limit_usd - spent_usd - reserved_usd, DIGITS)
        return cls(limit_usd, spent_usd, reserved_usd, max(0.0, remaining_usd))


def reasons(config: Config, history: History, agent: Agent) -> list[str]:
    """Why today's budget allows no experiment by this agent. Empty if it allows one."""
    budget = today(config, history)
    need = shortfall(config, budget.remaining_usd)
    if need is None or not applies_to(config, agent):
        return []
    return [f"budget: ${budget.remaining_usd:.2f} left today, {need}; {_when_it_opens(config, budget)}"]


def today(config: Config, history: History) -> Budget:
    return Budget.of(config.daily_usd, history.today().spent_usd, history.reserved_usd())


def applies_to(config: Config, agent: Agent) -> bool:
    """Whether the daily cap applies to this agent.

    A subscriber's dollars are only list prices, so the default cap merely stands in for a quota that is not known.
    A cap that the user wrote always applies.
    """
    return config.budget.daily_usd is not None or not quota.is_known(agent)


def shortfall(config: Config, remaining_usd: float) -> str | None:
    """Say what an experiment needs, if that is more than remains. None if enough remains."""
    threshold = config.token_threshold.api_budget_usd
    cap = config.budget.experiment_usd
    if remaining_usd > threshold and remaining_usd >= cap:
        return None
    if threshold >= cap:
        return f"needs more than ${threshold:.2f}"
    return f"needs ${cap:.2f} for an experiment"


def _when_it_opens(config: Config, budget: Budget) -> str:
    unspent_usd = round(budget.limit_usd - budget.spent_usd, DIGITS)
    if shortfall(config, unspent_usd):
        return "opens at midnight"
    return "looks again when a running experiment ends"
