"""The rules for `budget` and `token_threshold`."""

import re

from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.problem import Problem
from autoresearchd.config.schema import Config, Organization

_NEVER = "so no experiment could ever start"

# A key must not cross a network in the clear.
_HTTPS_HOST = r"https://(\w[\w.-]*|\[[\da-f:]+\])"
_LOCAL_HTTP_HOST = r"http://(localhost|127(\.\d+){3}|\[::1\])"
_PORT_AND_PATH = r"(:\d{1,5})?(/[^\s?#]*)?"
_SAFE_ADDRESS = re.compile(f"({_HTTPS_HOST}|{_LOCAL_HTTP_HOST}){_PORT_AND_PATH}")


def check_organization(organization: Organization) -> None:
    """Refuse a bad name for the key's variable, or an unsafe address.

    The messages do not show the values, as a key may have been pasted into either.
    """
    if not organization.admin_key_env.isidentifier():
        expected = "expected the name of the variable that holds the key, such as ANTHROPIC_ADMIN_KEY"
        raise Problem("budget.organization.admin_key_env", expected)
    if not _SAFE_ADDRESS.fullmatch(organization.base_url):
        raise Problem("budget.organization.base_url", "expected an https:// address, or http:// on this machine")


def check_gate_can_open(config: Config) -> None:
    """Refuse thresholds and caps under which no experiment could ever start."""
    if _spends_nothing(config):
        return
    _check_percent_left("token_threshold.context_remaining_pct", config.token_threshold.context_remaining_pct)
    _check_percent_left("token_threshold.quota_remaining_pct", config.token_threshold.quota_remaining_pct)
    _check_cap("budget.daily_usd", config.daily_usd, config)
    if config.budget.organization:
        _check_cap("budget.organization.monthly_usd", config.budget.organization.monthly_usd, config)


def _spends_nothing(config: Config) -> bool:
    if not config.projects:
        return config.agent.kind == AgentKind.SWEEP
    return all(project.is_sweep for project in config.projects)


def _check_percent_left(place: str, percent: float) -> None:
    if percent == 100:
        raise Problem(place, f"more than 100% is never left, {_NEVER}; lower it")


def _check_cap(place: str, cap: float, config: Config) -> None:
    reserve = config.token_threshold.api_budget_usd
    if cap <= reserve:
        raise Problem(place, f"is ${cap:.2f} and token_threshold.api_budget_usd ${reserve:.2f}, {_NEVER}; raise it")
    experiment = config.budget.experiment_usd
    if cap < experiment:
        raise Problem(place, f"is ${cap:.2f} and budget.experiment_usd ${experiment:.2f}, {_NEVER}; raise it")
