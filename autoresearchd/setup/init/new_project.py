"""A project that is not in the config yet: showing it, trying it and saving it."""

import re
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked, UsageError
from autoresearchd.base.text import count, listing, one_line
from autoresearchd.config import load
from autoresearchd.config.choices import Merge, Suite
from autoresearchd.config.kinds import ModeKind
from autoresearchd.config.schema import Config, Project
from autoresearchd.git.repository import Repository
from autoresearchd.log import wording
from autoresearchd.setup.editing import config_edit
from autoresearchd.setup.editing.config_edit import Keys
from autoresearchd.setup.init import builds, trial
from autoresearchd.setup.init.answers import Answers
from autoresearchd.setup.terminal import say
from autoresearchd.views.panes.steps import Steps
from autoresearchd.worker.rehearsal import rehearse

_SHOWN_GOAL_LENGTH = 100
_WEAK_TARGET = (
    "No benchmarks were found, so the metric is the wall time of these commands. For tests, that is a weak target: "
    "most of their time is start-up and fixtures, which hide a real speed-up. Give the command of a benchmark with "
    "--metric-command, or have an agent write one."
)
_ERROR_LOCATION = re.compile(r"^.*?:\d+: (projects\[\d+\]\.)?")


@dataclass(frozen=True)
class Tried:
    """A project whose commands work, and the config as it will be with that project in it."""

    config: Config
    project: Project
    trial: trial.Trial


@dataclass(frozen=True)
class NewProject:
    answers: Answers
    folder: Path
    file: Path  # The config.

    def try_out(self) -> Tried:
        """Show the lines that would be added, run the commands and say how that went. Raises Failure if it cannot."""
        _require_complete(self.answers)
        self._show()
        config = self._config(self.answers.budget())
        project = config.projects[-1]
        say("Trying this in a fresh worktree. A first build may take minutes.")
        with Steps().showing() as steps, rehearse(config, self.file, project, steps.step) as rehearsal:
            result = trial.conduct(rehearsal)
            builds.hand_over(rehearsal.workspace.project, project)
        _report(project, result)
        if project.measured and not self.answers.integrity:
            say("If this code analyses study data, keeping the best result is p-hacking: see --integrity.")
        return Tried(config, project, result)

    def printed_metrics(self) -> list[str]:
        """Run the measured command once, and list the metrics that it prints."""
        config = self._config(budget={})
        with Steps().showing() as steps, rehearse(config, self.file, config.projects[-1], steps.step) as rehearsal:
            return trial.printed_metrics(rehearsal)

    def save(self) -> None:
        config_edit.save(self.file, self._keys(), self.answers.budget())

    def _keys(self) -> Keys:
        return self.answers.project(paths.shorten(self.folder))

    def _show(self) -> None:
        keys = self._keys()
        if "\n" in self.answers.goal:
            keys["goal"] = one_line(self.answers.goal, _SHOWN_GOAL_LENGTH)
        shown: Keys = {"projects": [keys]}
        if budget := self.answers.budget():
            shown["budget"] = budget
        say("\n" + config_edit.render(shown))

    def _config(self, budget: Keys) -> Config:
        """Return the config as it would be with this project at its end. Nothing is written."""
        keys = self._keys()
        try:
            load.parse(config_edit.render({"projects": [keys]}), self.file)
            _, config = config_edit.edited(self.file, keys, budget)
        except UsageError as error:  # Its line number is of a text that was never saved.
            raise UsageError(_ERROR_LOCATION.sub("", str(error)) + ".") from None
        return config


def _require_complete(answers: Answers) -> None:
    if not (answers.benchmarks or answers.metric_command or answers.mode):
        raise Blocked(
            "There is nothing to measure. Give a command that must pass (--benchmark), or one to "
            "measure. To have a model judge prose instead, give --mode judge."
        )
    if answers.needs_direction and not answers.direction:
        raise UsageError(f"Say whether a lower or a higher {answers.metric or 'number'} is better, with --direction.")


def _report(project: Project, result: trial.Trial) -> None:
    say(f"It works: {result.result}.")
    if result.failures:
        say(f"It is flaky: {count(result.failures, 'run')} failed, and passed when repeated.")
    if result.pinned:
        say(f"The commands use {listing(result.pinned)}: frozen like the tests, unless you add them to `unfrozen`.")
    if project.measured and not project.benchmarks:
        say("No command checks that the code stays correct. Add one to `benchmarks`.")
    if times_only_checks(project, result.segment.suite):
        say(_WEAK_TARGET)
    say(_what_lands(project))


def times_only_checks(project: Project, suite: Suite) -> bool:
    return bool(project.measured) and not project.metric.command and project.with_suite(suite).metric.is_wall_time


def _what_lands(project: Project) -> str:
    if project.makes_findings:
        return f"It makes findings, and merges nothing without `{wording.command('run', project, '--fix')}`."
    if project.merge == Merge.REVIEW and project.mode != ModeKind.JUDGE:
        return "Winners wait until you accept them."
    if project.merge == Merge.REVIEW:
        return "A model judges each change, and winners wait until you accept them."
    branch = Repository(project.path).branch_of(project)
    if project.has_own_branch:
        finalize = wording.command("finalize", project)
        return f"With `merge: branch`, winners land on {branch}, and `{finalize}` prepares their pull requests."
    return f"Winners are merged into {branch} unasked. To review each, add `merge: review` to the project."
