"""The user's share of their subscription's quota."""

import time

from autoresearchd.agents import claude_login
from autoresearchd.config.schema import Agent, Config, Threshold
from autoresearchd.gate import clock
from autoresearchd.state import plan


def binds(agent: Agent) -> bool:
    return agent.kind == "claude" and claude_login.in_force(agent) == "subscription"


def is_known(agent: Agent) -> bool:
    return binds(agent) and bool(plan.windows())


def reasons(config: Config, agent: Agent) -> list[str]:
    if limit := used_up(agent):
        return [limit]
    windows = plan.windows() if binds(agent) else []
    return [reason for window in windows if (reason := _reason(config.token_threshold, window))]


def used_up(agent: Agent) -> str | None:
    """Why no request at all may be made, even by an experiment that is under way."""
    limit = plan.limit()
    if limit is None or not binds(agent):
        return None
    cause = "the plan is used up" + (", and more would be paid overage" if limit.overage else "")
    return f"quota: {cause}; opens {clock.at(limit.resets)}"


def _reason(threshold: Threshold, window: plan.Window) -> str | None:
    left, least = window.remaining_pct, threshold.quota_remaining_pct
    state = f"quota: {left:.3g}% of the {plan.WINDOWS[window.name]} window left"
    if left <= least:
        return f"{state}, needs more than {least:g}%; opens {clock.at(window.resets)}"
    on_pace = window.resets - plan.WEEK_SECONDS * left / 100
    if threshold.pace and window.name == plan.WEEKLY and time.time() < on_pace:
        return f"{state}, which is less than is left of the week (token_threshold.pace); opens {clock.at(on_pace)}"
    return None
