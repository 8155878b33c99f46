"""Today's money: the cap, less what is spent, less what running experiments have reserved."""

from dataclasses import dataclass

from autoresearchd.config.schema import Config
from autoresearchd.ledger.history import History

_DIGITS = 6  # Sums of cents must compare equal to the cap that they add up to.


@dataclass(frozen=True)
class Budget:
    limit_usd: float
    spent_usd: float
    reserved_usd: float
    remaining_usd: float


def today(config: Config, history: History) -> Budget:
    spent, reserved = round(history.today().spent_usd, _DIGITS), round(history.reserved_usd(), _DIGITS)
    return Budget(config.daily_usd, spent, reserved, max(0.0, round(config.daily_usd - spent - reserved, _DIGITS)))


def reasons(config: Config, history: History) -> list[str]:
    budget, threshold, cap = today(config, history), config.token_threshold.api_budget_usd, config.budget.experiment_usd
    if budget.remaining_usd > threshold and budget.remaining_usd >= cap:
        return []
    need = f"more than ${threshold:.2f}" if threshold >= cap else f"${cap:.2f} for an experiment"
    when = "looks again when a running experiment ends" if budget.reserved_usd else "opens at midnight"
    return [f"budget: ${budget.remaining_usd:.2f} left today, needs {need}; {when}"]
