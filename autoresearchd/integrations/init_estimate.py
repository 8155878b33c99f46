"""About how many experiments a night a project gets. No agent has run yet, so each is taken to use all it may."""

import math

from autoresearchd.config.schema import Config, Project
from autoresearchd.integrations.init_trial import Trial
from autoresearchd.state.text import count

_NIGHT_HOURS = 8
_CHECKOUTS = 3  # The agent's, the base's and the candidate's.


def describe(config: Config, project: Project, trial: Trial) -> list[str]:
    hours, measuring = _night_hours(config), _measuring_seconds(project, trial)
    by_time = math.floor(hours * 3600 / (project.time_limit_minutes * 60 + measuring))
    by_money = _affordable(config)
    limit = "the budget" if by_money < by_time else "time"
    threshold, others = config.token_threshold.api_budget_usd, len(config.projects) - 1
    lines = [
        f"About {count(min(by_time, by_money), 'experiment')} a night, limited by {limit}.",
        f"  Budget: {by_money}, from ${config.daily_usd:.2f} a day at ${config.budget.experiment_usd:.2f} each"
        + (f", with ${threshold:.2f} kept back" if threshold else "")
        + (f". It is shared with {count(others, 'other project')}." if others else "."),
        f"  Time: {by_time} in {hours:g} hours, at {project.time_limit_minutes:g} min for the agent "
        f"and up to {_duration(measuring)} to check and measure.",
        "  This assumes that each experiment uses its whole cap and time limit, with no repair, and that the machine",
        "  stays awake. Only the commands were timed: no agent has run. Cheaper or quicker experiments mean more.",
    ]
    if project.agent.kind == "claude" and project.agent.billing != "api":
        instead = "applies as well" if config.budget.daily_usd is not None else "replaces that budget once it is known"
        lines.append(f"  On a Claude subscription, your plan's spare quota {instead}.")
    lines.append(f"  The project stops after {count(project.stop.without_gain, 'experiment')} without a gain.")
    return lines


def _measuring_seconds(project: Project, trial: Trial) -> float:
    runs = project.metric.max_runs + (2 if project.metric.is_wall_time else 0)  # Each side is warmed up.
    return _CHECKOUTS * trial.checkout_seconds + trial.checks_seconds + runs * trial.run_seconds


def _affordable(config: Config) -> int:
    """An experiment starts while its cap remains, and more than the threshold."""
    daily, cap = config.daily_usd, config.budget.experiment_usd
    above_threshold = math.ceil(round((daily - config.token_threshold.api_budget_usd) / cap, 6))
    return min(math.floor(round(daily / cap, 6)), above_threshold)


def _night_hours(config: Config) -> float:
    if not config.hours:
        return _NIGHT_HOURS
    start, end = (int(clock[:2]) + int(clock[3:]) / 60 for clock in config.hours.split("-"))
    return round((end - start) % 24, 2)


def _duration(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 120 else f"{seconds / 60:.0f} min"
