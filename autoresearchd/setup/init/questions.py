"""The questions that `init` asks on a terminal."""

import shlex

import click

from autoresearchd.config.choices import Integrity, Merge
from autoresearchd.config.mode_needs import needs_of
from autoresearchd.config.schema import Config
from autoresearchd.setup.init.answers import NO_INTEGRITY, Answers, amount, without_point
from autoresearchd.setup.terminal import say
from autoresearchd.stats.comparison import Direction

_CLEAR = "-"


def ask(answers: Answers, config: Config, settled: set[str]) -> None:
    """Ask for each field of `answers` that `settled` does not name. What the field holds is the default."""
    needs = needs_of(answers.mode)
    say(f"Enter keeps what is in brackets, and {_CLEAR} clears it.")
    if "goal" not in settled:
        answers.goal = _line(needs.goal_question, answers.goal)
    if "benchmarks" not in settled:
        answers.benchmarks = _commands("Commands that must pass", answers.benchmarks)
    if needs.metric:
        _ask_metric(answers, settled)
    if "scope" not in settled:
        answers.scope = _paths("Paths that the agent may change (empty: all but tests and manifests)", answers.scope)
    if needs.worktree_setup:
        _ask_worktree_setup(answers, settled)
    if answers.merge and "merge" not in settled:
        say("Others commit to this branch. `branch` keeps winners on a branch of ours, for pull requests.")
        answers.merge = _choice("Merge", [each.value for each in Merge], answers.merge)
    _ask_limits(answers, config, settled)
    _ask_study(answers, settled)


def _ask_metric(answers: Answers, settled: set[str]) -> None:
    proposed_command = answers.metric_command
    if "metric" not in settled and not answers.pattern:
        otherwise = "the benchmarks" if answers.suite else "wall time"
        answers.metric = _line(f"Metric, printed as `METRIC name=value` (empty: {otherwise})", answers.metric)
    if "metric_command" not in settled:
        answers.metric_command = _line("Command to measure (empty: those that must pass)", answers.metric_command)
    if "suite" not in settled and (answers.metric or answers.metric_command != proposed_command):
        answers.suite = ""
    if "direction" not in settled:
        answers.direction = _direction(answers)


def _ask_worktree_setup(answers: Answers, settled: set[str]) -> None:
    if "setup" not in settled:
        answers.setup = _commands("Commands to run in each fresh worktree", answers.setup)
    if "copy" not in settled:
        answers.copy = _paths("Untracked paths to copy into it", answers.copy)
    if "link" not in settled:
        answers.link = _paths("Untracked paths to link into it", answers.link)


def _ask_limits(answers: Answers, config: Config, settled: set[str]) -> None:
    if "time_limit" not in settled:
        answers.time_limit = _amount("Minutes for the agent, and for each command", answers.time_limit)
    if "experiment_usd" not in settled:
        question = "Dollars for one experiment, in all projects"
        answers.experiment_usd = _cap(question, answers.experiment_usd, in_force=config.budget.experiment_usd)
    if "daily_usd" not in settled:
        answers.daily_usd = _cap("Dollars a day, over all projects", answers.daily_usd, in_force=config.daily_usd)


def _ask_study(answers: Answers, settled: set[str]) -> None:
    if "integrity" not in settled:
        answers.integrity = _integrity()
    if answers.integrity != Integrity.CONFIRMATORY:
        answers.study_data = []
        answers.analysis_plan = []
        return
    if "study_data" not in settled:
        answers.study_data = _paths("Paths of the study data", answers.study_data)
    if "analysis_plan" not in settled:
        answers.analysis_plan = _paths("Files that fix the analysis plan", answers.analysis_plan)


def _direction(answers: Answers) -> str:
    if not answers.needs_direction:
        return ""
    return _choice("Which is better", [each.value for each in Direction], answers.direction or None)


def _integrity() -> str:
    if not click.confirm("Does this code analyse study data, where keeping the best result would be p-hacking?"):
        return NO_INTEGRITY
    say("confirmatory: the data is unreadable to agent and benchmarks, and the analysis plan is frozen.")
    say("exploratory: winners go to a branch of their own, and every variant that was tried is reported.")
    return _choice("Which", [each.value for each in Integrity])


def _cap(question: str, earlier_answer: float | None, *, in_force: float) -> float | None:
    """Ask for a cap, and return None if none has been typed. On a subscription, only a written daily cap applies."""

    def read(typed: str) -> float | None:
        return amount(typed) if typed else earlier_answer

    shown = without_point(earlier_answer or in_force)
    answer: float | None = click.prompt(f"{question} [{shown}]", default="", show_default=False, value_proc=read)
    return answer


def _commands(question: str, default: list[str]) -> list[str]:
    shown = " && ".join(default)
    line = _line(question, shown)
    if line == shown:
        return default
    if not line:
        return []
    return [line]


def _paths(question: str, default: list[str]) -> list[str]:
    while True:
        try:
            return shlex.split(_line(question, shlex.join(default)))
        except ValueError as error:
            say(f"{error}. Put spaces between paths, and quotes around one that holds a space.")


def _line(question: str, default: str) -> str:
    line = str(click.prompt(question, default, show_default=bool(default))).strip()
    if line == _CLEAR:
        return ""
    return line


def _amount(question: str, default: float) -> float:
    return float(click.prompt(question, without_point(default), value_proc=amount))


def _choice(question: str, words: list[str], default: str | None = None) -> str:
    return str(click.prompt(question, default, type=click.Choice(words, case_sensitive=False)))
