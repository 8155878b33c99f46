"""The user's share of their subscription's quota."""

import time

from autoresearchd.agents.claude import login
from autoresearchd.claude_code import subscription
from autoresearchd.config.schema import Agent, Config, Threshold
from autoresearchd.gate import clock


def binds(agent: Agent) -> bool:
    return agent.kind == "claude" and login.in_force(agent) == "subscription"


def is_known(agent: Agent) -> bool:
    return binds(agent) and bool(subscription.windows())


def reasons(config: Config, agent: Agent) -> list[str]:
    if limit := used_up(agent):
        return [limit]
    windows = subscription.windows() if binds(agent) else []
    return [reason for window in windows if (reason := _reason(config.token_threshold, window))]


def used_up(agent: Agent) -> str | None:
    """Why no request at all may be made, even by an experiment that is under way."""
    limit = subscription.limit()
    if limit is None or not binds(agent):
        return None
    cause = "the plan is used up" + (", and more would be paid overage" if limit.overage else "")
    return f"quota: {cause}; opens {clock.at(limit.resets)}"


def _reason(threshold: Threshold, window: subscription.Window) -> str | None:
    left, least = window.remaining_pct, threshold.quota_remaining_pct
    state = f"quota: {left:.3g}% of the {subscription.WINDOWS[window.name]} window left"
    if left <= least:
        return f"{state}, needs more than {least:g}%; opens {clock.at(window.resets)}"
    on_pace = window.resets - subscription.WEEK_SECONDS * left / 100
    if threshold.pace and window.name == subscription.WEEKLY and time.time() < on_pace:
        return f"{state}, which is less than is left of the week (token_threshold.pace); opens {clock.at(on_pace)}"
    return None
