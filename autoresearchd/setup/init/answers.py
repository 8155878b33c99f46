"""What `init` needs to know, from flags, proposals and questions, and the config's lines that say it."""

import shlex
from dataclasses import dataclass, field
from typing import Any

import click

from autoresearchd.config import values
from autoresearchd.config.schema import Config
from autoresearchd.setup.config_edit import Keys
from autoresearchd.setup.terminal import say

_NONE = "-"


@dataclass
class Answers:
    """Each field but the last is also a flag of `init`."""

    name: str = ""
    goal: str = ""
    benchmarks: list[str] = field(default_factory=list)
    metric: str = ""
    metric_command: str = ""
    direction: str = ""
    scope: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    copy: list[str] = field(default_factory=list)
    link: list[str] = field(default_factory=list)
    writable: list[str] = field(default_factory=list)
    time_limit: float = 10
    experiment_usd: float | None = None
    daily_usd: float | None = None
    mode: str = ""
    integrity: str = ""  # Or `none`, once the user has said so.
    study_data: list[str] = field(default_factory=list)
    analysis_plan: list[str] = field(default_factory=list)
    further: Keys = field(default_factory=dict)  # Keys that follow from the stack, or from another tool's files.

    def project(self, path: str) -> Keys:
        metric = _filled({"name": self.metric, "command": self.metric_command, "direction": self.direction})
        further = dict(self.further)
        metric |= further.pop("metric", {})
        keys: Keys = {"path": path, "name": self.name, "mode": self.mode, "goal": self.goal}
        keys |= {"benchmarks": self.benchmarks, "metric": metric, "integrity": self.integrity.replace("none", "")}
        keys |= {"study_data": self.study_data, "analysis_plan": self.analysis_plan}
        keys |= {name: getattr(self, name) for name in ("scope", "setup", "copy", "link", "writable")}
        return _filled(keys | further | {"time_limit_minutes": _short(self.time_limit)})

    def budget(self) -> Keys:
        caps = {"daily_usd": self.daily_usd, "experiment_usd": self.experiment_usd}
        return {name: _short(cap) for name, cap in caps.items() if cap is not None}


@dataclass
class Found:
    """What a folder's files suggest."""

    answers: Answers
    ideas: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)  # For when the project has been added.


def ask(answers: Answers, config: Config, settled: set[str]) -> None:
    """Ask for all that is not `settled`, with what `answers` holds as the default."""

    def text(name: str, question: str) -> None:
        if name not in settled:
            setattr(answers, name, _line(question, getattr(answers, name)))

    def commands(name: str, question: str) -> None:
        shown = " && ".join(getattr(answers, name))
        if name not in settled and (line := _line(question, shown)) != shown:
            setattr(answers, name, [line] if line else [])

    def paths(name: str, question: str) -> None:
        if name not in settled:
            setattr(answers, name, _words(question, getattr(answers, name)))

    def cap(name: str, question: str, now: float) -> None:
        """One that is left as it is is not written: on a subscription, only a written daily cap applies."""
        if name not in settled:
            answer = _amount(question, getattr(answers, name) or now)
            setattr(answers, name, None if answer == now else answer)

    say(f"Enter keeps what is in brackets, and {_NONE} clears it.")
    if answers.mode not in ("", "improve"):
        settled = settled | {"metric", "metric_command", "direction"}
    if answers.mode in ("judge", "security"):
        settled = settled | {"setup", "copy", "link"}
    text("goal", "The symptom" if answers.mode == "debug" else "Goal (empty: the usual one)")
    commands("benchmarks", "Commands that must pass")
    text("metric", "Metric, printed as `METRIC name=value` (empty: wall time)")
    text("metric_command", "Command to measure (empty: those that must pass)")
    if "direction" not in settled:
        choice = click.Choice(["lower", "higher"], case_sensitive=False)
        answers.direction = answers.metric and click.prompt("Which is better", answers.direction or None, type=choice)
    paths("scope", "Paths that the agent may change (empty: all but tests and manifests)")
    commands("setup", "Commands to run in each fresh worktree")
    paths("copy", "Untracked paths to copy into it")
    paths("link", "Untracked paths to link into it")
    if "time_limit" not in settled:
        answers.time_limit = _amount("Minutes for the agent, and for each command", answers.time_limit)
    cap("experiment_usd", "Dollars for one experiment, in all projects", config.budget.experiment_usd)
    cap("daily_usd", "Dollars a day, over all projects", config.daily_usd)
    if "integrity" not in settled:
        answers.integrity = _integrity()
    if answers.integrity == "confirmatory":
        paths("study_data", "Paths of the study data")
        paths("analysis_plan", "Files that fix the analysis plan")
    else:
        answers.study_data, answers.analysis_plan = [], []


def _integrity() -> str:
    if not click.confirm("Does this code analyse study data, where keeping the best result would be p-hacking?"):
        return "none"
    say("confirmatory: the data is unreadable to agent and benchmarks, and the analysis plan is frozen.")
    say("exploratory: winners go to a branch of their own, and every variant that was tried is reported.")
    return str(click.prompt("Which", type=click.Choice(["confirmatory", "exploratory"], case_sensitive=False)))


def amount(typed: str | float) -> float:
    """A number above 0, as the config would read it."""
    try:
        if (value := values.number(str(typed).strip().strip("$"))) > 0:
            return value
    except ValueError:
        pass
    raise click.BadParameter(f"{typed!r} is not a number above 0, such as 2.5.")


def _amount(question: str, default: float) -> float:
    return float(click.prompt(question, _short(default), value_proc=amount))


def _line(question: str, default: str) -> str:
    line = str(click.prompt(question, default, show_default=bool(default))).strip()
    return "" if line == _NONE else line


def _words(question: str, default: list[str]) -> list[str]:
    while True:
        try:
            return shlex.split(_line(question, shlex.join(default)))
        except ValueError as error:
            say(f"{error}. Put spaces between paths, and quotes around one that holds a space.")


def _filled(keys: dict[str, Any]) -> Keys:
    return {name: value for name, value in keys.items() if value}


def _short(number: float) -> float:
    return int(number) if number % 1 == 0 and number < 1e9 else number
