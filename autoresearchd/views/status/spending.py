"""The part of `status` that says who pays, and what is left."""

from datetime import UTC, datetime

from msgspec import Struct

from autoresearchd.agents.claude import login
from autoresearchd.claude_code import subscription
from autoresearchd.config.schema import Config
from autoresearchd.gate import budget, gate, organization
from autoresearchd.log.fold.history import History


class Money(Struct):
    limit_usd: float
    spent_usd: float
    reserved_usd: float
    remaining_usd: float  # The smaller of the day's and the organization's.
    applies: bool  # False if the plan's quota stands in for the daily cap in every project.
    organization: budget.Budget | None


class Window(Struct):
    window: str
    remaining_pct: float
    resets_at: datetime


def money(config: Config, history: History) -> Money:
    day, month = budget.today(config, history), organization.month(config, history)
    remaining = min(day.remaining_usd, (month or day).remaining_usd)
    applies = any(budget.binds(config, agent) for agent in gate.agents(config))
    return Money(day.limit_usd, day.spent_usd, day.reserved_usd, remaining, applies, month)


def billing(config: Config) -> str | None:
    """How Claude Code is paid for: `subscription`, `api`, `mixed`, or None if no project uses it."""
    kinds = {login.in_force(agent) for agent in gate.agents(config) if agent.kind == "claude"}
    return "mixed" if len(kinds) > 1 else next(iter(kinds), None)


def windows() -> list[Window]:
    return [
        Window(window.name, window.remaining_pct, datetime.fromtimestamp(int(window.resets), UTC))
        for window in subscription.windows()
    ]
