"""The part of `status` that says who pays, and what is left."""

from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

from autoresearchd.agents.claude import login
from autoresearchd.claude_code import subscription
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Config
from autoresearchd.gate import budget, gate, organization
from autoresearchd.log.fold.history import History


class Payment(StrEnum):
    """How Claude Code is paid for, taking all projects together."""

    SUBSCRIPTION = "subscription"
    API = "api"
    MIXED = "mixed"


class Money(Struct):
    limit_usd: float
    spent_usd: float
    reserved_usd: float
    remaining_usd: float  # The smaller of the day's and the organization's.
    applies: bool  # False if the plan's quota stands in for the daily cap in every project.
    organization: budget.Budget | None


class Window(Struct):
    """What is left of one of the subscription's quotas."""

    window: str
    remaining_pct: float
    resets_at: datetime

    @property
    def label(self) -> str:
        return subscription.WINDOWS[self.window]


def money(config: Config, history: History) -> Money:
    day = budget.today(config, history)
    month = organization.month(config, history)
    remaining_usd = day.remaining_usd
    if month:
        remaining_usd = min(remaining_usd, month.remaining_usd)
    return Money(
        limit_usd=day.limit_usd,
        spent_usd=day.spent_usd,
        reserved_usd=day.reserved_usd,
        remaining_usd=remaining_usd,
        applies=any(budget.applies_to(config, agent) for agent in gate.agents(config)),
        organization=month,
    )


def payment(config: Config) -> Payment | None:
    """Say how Claude Code is paid for, or None if no project uses it."""
    billings = {login.in_force(agent) for agent in gate.agents(config) if agent.kind == AgentKind.CLAUDE}
    if not billings:
        return None
    if len(billings) > 1:
        return Payment.MIXED
    return Payment(billings.pop())


def windows() -> list[Window]:
    found = []
    for window in subscription.windows():
        resets_at = datetime.fromtimestamp(int(window.resets), UTC)
        found.append(Window(window.name, window.remaining_pct, resets_at))
    return found
