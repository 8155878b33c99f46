"""About how many experiments a night a project gets. No agent has run yet, so each is taken to use all it may."""

import math

from autoresearchd.base.text import count
from autoresearchd.config.schema import Config, Project
from autoresearchd.log import wording
from autoresearchd.loop.runner import rule_for
from autoresearchd.setup.init.trial import Trial
from autoresearchd.stats.noise import Noise, detectable_gain
from autoresearchd.stats.screen import LONGEST_WAIT

_NIGHT_HOURS = 8
_CHECKOUTS = 3  # The agent's, the base's and the candidate's.
_EXAMPLE_NOISE = 0.001


def describe(config: Config, project: Project, trial: Trial) -> list[str]:
    hours, measuring = _night_hours(config), _measuring_seconds(project, trial)
    by_time = math.floor(hours * 3600 / (project.time_limit_minutes * 60 + measuring))
    by_money, is_slow = _affordable(config), trial.is_slow
    limit = "the budget" if by_money < by_time else "time"
    threshold, others = config.token_threshold.api_budget_usd, len(config.projects) - 1
    lines = [
        f"About {count(min(by_time, by_money), 'experiment')} a night, limited by {limit}.",
        f"  Budget: {by_money}, from ${config.daily_usd:.2f} a day at ${config.budget.experiment_usd:.2f} each"
        + (f", with ${threshold:.2f} kept back" if threshold else "")
        + (f". It is shared with {count(others, 'other project')}." if others else "."),
        f"  Time: {by_time} in {hours:g} hours, at {project.time_limit_minutes:g} min for the agent "
        f"and {'about' if is_slow else 'up to'} {_duration(measuring)} to check and measure.",
        *(_cost_of_pairs(project, trial) if is_slow else []),
        "  This assumes that each experiment uses its whole cap and time limit, with no repair, and that the machine",
        "  stays awake. Only the commands were timed: no agent has run. Cheaper or quicker experiments mean more.",
    ]
    if project.agent.kind == "claude" and project.agent.billing != "api":
        instead = "applies as well" if config.budget.daily_usd is not None else "replaces that budget once it is known"
        lines.append(f"  On a Claude subscription, your plan's spare quota {instead}.")
    if by_money < by_time:
        lines.append("  For more, raise `budget.daily_usd` or lower `budget.experiment_usd`.")
    in_all = f", or {project.stop.experiments} in all" if project.stop.experiments else ""
    lines.append(f"  The project stops after {count(project.stop.without_gain, 'experiment')} without a gain{in_all}.")
    return lines + (_smallest_gain(project, is_slow=is_slow) if project.measured else [])


def _cost_of_pairs(project: Project, trial: Trial) -> list[str]:
    fewest, most = 2 * rule_for(project).fewest_pairs, project.metric.max_runs
    return [
        "  That is for changes that lose in their first run. One that looks better is then measured in pairs, which",
        f"  takes {fewest} to {most} more runs: {_duration(fewest * trial.run_seconds)} to "
        f"{_duration(most * trial.run_seconds)} of the night for each.",
    ]


def _smallest_gain(project: Project, *, is_slow: bool) -> list[str]:
    example = detectable_gain(Noise(relative=_EXAMPLE_NOISE), rule_for(project))
    doctor = f"`{wording.command('doctor', project)}`"
    return [
        "How small a gain can be seen is not known yet: that depends on the noise between runs.",
        f"  If runs vary by {_EXAMPLE_NOISE:.1%}, gains from about {example:.2%} will show.",
        f"  The loop learns the noise in its first few experiments. After those, {doctor} gives the figure."
        if is_slow
        else f"  {doctor} gives a rough figure now.",
    ]


def _measuring_seconds(project: Project, trial: Trial) -> float:
    runs: float = project.metric.max_runs + (2 if project.metric.is_wall_time else 0)  # Each side is warmed up.
    if trial.is_slow:
        runs = 1 + 1 / LONGEST_WAIT  # The candidate once, and now and then the base.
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
