"""About how many experiments a night a project gets. No agent has run yet, so each is taken to use all it may."""

import math

from autoresearchd.base.text import count
from autoresearchd.config.choices import Billing
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Config, Project
from autoresearchd.log import wording
from autoresearchd.measure import smallest_gain, terms
from autoresearchd.measure.comparing.budget import Budget
from autoresearchd.setup.init.trial import Trial
from autoresearchd.stats.noise import Noise, detectable_gain
from autoresearchd.stats.screen import LONGEST_WAIT

_NIGHT_HOURS = 8
_WORKTREES = 3  # The agent's, the base's and the candidate's.
_WARM_UP_RUNS = 2  # One for each side.
_EXAMPLE_NOISE = 0.001
_QUOTIENT_DIGITS = 6  # Without rounding, 0.3 / 0.1 is a little under 3.
_MOST_SECONDS_SHOWN = 120

_ASSUMPTIONS = [
    "  This assumes that each experiment uses its whole cap and time limit, with no repair, and that the machine",
    "  stays awake. Only the commands were timed: no agent has run. Cheaper or quicker experiments mean more.",
]


def describe(config: Config, project: Project, trial: Trial) -> list[str]:
    """Return the lines of the estimate."""
    by_budget = _experiments_by_budget(config)
    by_time = _experiments_by_time(config, project, trial)
    lines = [
        _headline(by_budget, by_time),
        _budget_line(config, by_budget),
        _time_line(config, project, trial, by_time),
    ]
    if trial.is_slow:
        lines += _cost_of_pairs(project, trial)
    lines += _ASSUMPTIONS
    if project.agent.kind == AgentKind.CLAUDE and project.agent.billing != Billing.API:
        lines.append(_subscription_line(config))
    if by_budget < by_time:
        lines.append("  For more, raise `budget.daily_usd` or lower `budget.experiment_usd`.")
    lines.append(_stop_line(project))
    if project.measured:
        lines += _smallest_gain(project, trial)
    return lines


def _experiments_by_budget(config: Config) -> int:
    """Count the experiments that a day's money starts. Each needs its whole cap left, and more than the threshold."""
    cap = config.budget.experiment_usd
    spendable = config.daily_usd - config.token_threshold.api_budget_usd
    with_cap_left = math.floor(round(config.daily_usd / cap, _QUOTIENT_DIGITS))
    above_threshold = math.ceil(round(spendable / cap, _QUOTIENT_DIGITS))
    return min(with_cap_left, above_threshold)


def _experiments_by_time(config: Config, project: Project, trial: Trial) -> int:
    night_seconds = _night_hours(config) * 3600
    experiment_seconds = project.time_limit_minutes * 60 + _measuring_seconds(project, trial)
    return math.floor(night_seconds / experiment_seconds)


def _night_hours(config: Config) -> float:
    if not config.hours:
        return _NIGHT_HOURS
    start, end = config.hours.split("-")
    hours = (_hour_of_day(end) - _hour_of_day(start)) % 24
    return round(hours, 2)


def _hour_of_day(clock: str) -> float:
    hours, minutes = clock.split(":")
    return int(hours) + int(minutes) / 60


def _measuring_seconds(project: Project, trial: Trial) -> float:
    """Estimate how long it takes to check and measure one change."""
    running = _runs_per_experiment(project, trial) * trial.run_seconds
    if not (trial.is_slow or trial.is_constant) and terms.is_timed(project, trial.segment):
        running = max(running, Budget(project.metric).seconds)
    return _WORKTREES * trial.checkout_seconds + trial.checks_seconds + running


def _runs_per_experiment(project: Project, trial: Trial) -> float:
    if trial.is_slow:
        return 1 + 1 / LONGEST_WAIT  # The candidate once, and now and then the base.
    if project.metric.is_wall_time:
        return terms.counted_rule(project).max_runs + _WARM_UP_RUNS
    return terms.counted_rule(project).max_runs


def _headline(by_budget: int, by_time: int) -> str:
    if by_budget < by_time:
        return f"About {count(by_budget, 'experiment')} a night, limited by the budget."
    return f"About {count(by_time, 'experiment')} a night, limited by time."


def _budget_line(config: Config, experiments: int) -> str:
    line = f"  Budget: {experiments}, from ${config.daily_usd:.2f} a day at ${config.budget.experiment_usd:.2f} each"
    if threshold := config.token_threshold.api_budget_usd:
        line += f", with ${threshold:.2f} kept back"
    if others := len(config.projects) - 1:
        line += f". It is shared with {count(others, 'other project')}"
    return line + "."


def _time_line(config: Config, project: Project, trial: Trial, experiments: int) -> str:
    roughly = "about" if trial.is_slow else "up to"
    measuring = _duration(_measuring_seconds(project, trial))
    return (
        f"  Time: {experiments} in {_night_hours(config):g} hours, at {project.time_limit_minutes:g} min for the agent "
        f"and {roughly} {measuring} to check and measure."
    )


def _cost_of_pairs(project: Project, trial: Trial) -> list[str]:
    fewest = 2 * terms.counted_rule(project).fewest_pairs
    most = terms.counted_rule(project).max_runs
    shortest = _duration(fewest * trial.run_seconds)
    longest = _duration(most * trial.run_seconds)
    return [
        "  That is for changes that lose in their first run. One that looks better is then measured in pairs, which",
        f"  takes {fewest} to {most} more runs: {shortest} to {longest} of the night for each.",
    ]


def _subscription_line(config: Config) -> str:
    if config.budget.daily_usd is None:
        return "  On a Claude subscription, your plan's spare quota replaces that budget once it is known."
    return "  On a Claude subscription, your plan's spare quota applies as well."


def _stop_line(project: Project) -> str:
    line = f"  The project stops after {count(project.stop.without_gain, 'experiment')} without a gain"
    if project.stop.experiments:
        line += f", or {project.stop.experiments} in all"
    return line + "."


def _smallest_gain(project: Project, trial: Trial) -> list[str]:
    if trial.is_constant:
        return ["Two runs gave the same reading. If the metric is constant, any gain will show."]
    segment = trial.segment
    if segment.calibration is None and segment.baseline:
        return [f"`{wording.command('doctor', project)}` says how small a gain can be seen."]
    if segment.calibration is None:
        return _smallest_gain_by_example(project, trial)
    lines = [f"The noise is {smallest_gain.describe(project, segment)}."]
    limit = project.blind_limit
    if limit and smallest_gain.is_above(limit, project, segment):
        lines.append(f"  While that is above {limit:.0%}, no agent starts. {smallest_gain.advice(project, segment)}")
    return lines


def _smallest_gain_by_example(project: Project, trial: Trial) -> list[str]:
    example = detectable_gain(Noise(relative=_EXAMPLE_NOISE), terms.counted_rule(project))
    doctor = f"`{wording.command('doctor', project)}`"
    lines = [
        "How small a gain can be seen is not known yet: that depends on the noise between runs.",
        f"  If runs vary by {_EXAMPLE_NOISE:.1%}, gains from about {example:.2%} will show.",
    ]
    if trial.is_slow:
        lines.append(
            f"  The loop learns the noise in its first few experiments. After those, {doctor} gives the figure."
        )
    else:
        lines.append(f"  {doctor} gives a rough figure now.")
    return lines


def _duration(seconds: float) -> str:
    if seconds < _MOST_SECONDS_SHOWN:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min"
