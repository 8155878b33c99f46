"""Leaving the user their share of their subscription's quota."""

import time

from autoresearchd.agents.claude import login, model_choice
from autoresearchd.claude_code import subscription
from autoresearchd.config.choices import Billing
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Agent, Config, Threshold
from autoresearchd.gate import clock


def reasons(config: Config, agent: Agent) -> list[str]:
    """Why the quota allows no experiment by this agent. Empty if it allows one."""
    if limit := why_used_up(agent):
        return [limit]
    if not applies_to(agent):
        return []
    found = []
    for window in subscription.windows():
        if reason := _reason(config.token_threshold, window):
            found.append(reason)
    return found


def why_used_up(agent: Agent) -> str | None:
    """Why no request at all may be made, even by an experiment that is under way. None if one may."""
    limit = subscription.limit(model_choice.chosen(agent))
    if limit is None or not applies_to(agent):
        return None
    cause = "the plan is used up"
    if limit.model:
        cause = f"the plan's week of {limit.model} is used up"
    if limit.overage:
        cause += ", and more would be paid overage"
    return f"quota: {cause}; opens {clock.at(limit.resets)}"


def applies_to(agent: Agent) -> bool:
    """Whether this agent's requests count against the subscription."""
    return agent.kind == AgentKind.CLAUDE and login.in_force(agent) == Billing.SUBSCRIPTION


def is_known(agent: Agent) -> bool:
    """Whether the quota applies to this agent, and Claude Code has told how much of it is left."""
    return applies_to(agent) and bool(subscription.windows())


def _reason(threshold: Threshold, window: subscription.Window) -> str | None:
    left = f"quota: {window.remaining_pct:.3g}% of the {subscription.WINDOWS[window.name]} window left"
    least = threshold.quota_remaining_pct
    if window.remaining_pct <= least:
        return f"{left}, needs more than {least:g}%; opens {clock.at(window.resets)}"
    if threshold.pace and window.name == subscription.WEEKLY:
        return _pace_reason(left, window)
    return None


def _pace_reason(left: str, week: subscription.Window) -> str | None:
    """Keep the gate closed until the share of the week that is left has shrunk to the share of the quota."""
    on_pace = week.resets - subscription.WEEK_SECONDS * week.remaining_pct / 100
    if time.time() >= on_pace:
        return None
    return f"{left}, which is less than is left of the week (token_threshold.pace); opens {clock.at(on_pace)}"
