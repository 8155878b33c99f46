"""`init`: from a folder to a project in the config whose commands have been seen to work."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import listing, printable
from autoresearchd.config.choices import Merge, Suite
from autoresearchd.config.mode_needs import MODE_FOR_CLAUDE_FOLDER, needs_of
from autoresearchd.config.schema import Config, Project
from autoresearchd.exchange import ideas
from autoresearchd.exchange.other_tools import layouts
from autoresearchd.exchange.other_tools.layouts import ToolFiles
from autoresearchd.git.repository import Repository, folder_problem
from autoresearchd.log import wording
from autoresearchd.log.log import Log
from autoresearchd.setup.editing import config_edit
from autoresearchd.setup.init import builds, claude_repo, detect, estimate, pi_prompt, questions, team
from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.init.new_project import NewProject, Tried, times_only_checks
from autoresearchd.setup.terminal import confirm, is_attended, say
from autoresearchd.setup.workload import offer
from autoresearchd.views.panes.steps import Steps

Flags = dict[str, Any]  # The fields of Answers that the command line gave.

_MOST_METRICS_SHOWN = 20
_MICROSECONDS = re.compile(r"(?<![a-z])[uµμ]s\b")


def add(folder: Path, file: Path, flags: Flags, *, assume_yes: bool) -> None:
    """Propose a project for a folder, ask about it, try it, and add it to the config in `file`."""
    theirs = layouts.locate(folder)
    if theirs.folder != folder:
        folder = theirs.folder
        say(f"The project is {paths.shorten(folder)}, which `workingDir` names.")
    config = config_edit.current(file)
    if _is_claude_folder(folder):
        claude_repo.offer(config, assume_yes)
    repository = _repository(folder)
    if listed := _already_listed(config, folder, flags.get("name")):
        _report_listed(listed, file, flags)
        return

    is_asking = not assume_yes and is_attended()
    found = _propose(repository, theirs, config, flags)
    new_project = NewProject(_with_flags(found.answers, flags), folder, file)
    _complete_metric(new_project, found.answers, flags, is_asking=is_asking)
    if is_asking:
        tried = _ask_until_it_works(new_project, config, _settled(found.answers, folder, flags))
    else:
        tried = _try_once(new_project)

    try:
        _sign_off(file, assume_yes=assume_yes)
    except (Failure, click.Abort):
        builds.forget(tried.project)
        raise
    new_project.save()
    say(f"Added {tried.project.name} to {paths.shorten(file)}.")
    if found.ideas:
        _take_over_ideas(tried.project, found.ideas)
    _say_next_steps(tried.project, theirs)
    say("\n".join(estimate.describe(tried.config, tried.project, tried.trial) + found.advice))
    if times_only_checks(tried.project, tried.trial.segment.suite) and tried.project.has_prompt:
        _offer_workload(tried, file, is_asking=is_asking)


def _take_over_ideas(project: Project, file: Path) -> None:
    if summary := ideas.take_over(Log(), project, file).summary(project):
        say(summary)


def _offer_workload(tried: Tried, file: Path, *, is_asking: bool) -> None:
    command = wording.command("workload", tried.project, "'what your users do most'")
    say(f"\nFor up to ${tried.config.budget.experiment_usd:.2f}, an agent can write a better benchmark: `{command}`")
    if not is_asking:
        return
    wish = click.prompt("To do so now, say what it should measure", "", show_default=False).strip()
    if wish:
        with Steps(in_place=False).showing() as steps:
            written = offer.offer(tried.config, file, tried.project, wish, steps.step)
        offer.adopt(file, tried.project, written, assume_yes=False)


def _is_claude_folder(folder: Path) -> bool:
    return folder.resolve() == paths.claude_dir().resolve()


def _repository(folder: Path) -> Repository:
    shown = paths.shorten(folder)
    if not folder.is_dir():
        raise Failure(f"{shown} is not a folder. Give the path of a project.")
    if claude_repo.is_versioned(folder):
        return Repository(str(folder))
    problem = f"{shown} is not a git repository with a checkout."
    if _is_claude_folder(folder):
        raise Failure(f"{problem} Nothing was changed.")
    raise Failure(f"{problem} Run `git init` there, commit, and try again.")


def _already_listed(config: Config, folder: Path, name: str | None) -> Project | None:
    """Find a project in this folder, unless a new `name` asks for a second one there."""
    in_folder = [project for project in config.projects if Path(project.path).resolve() == folder.resolve()]
    if not in_folder:
        return None
    if name and all(project.name != name for project in in_folder):
        return None
    return in_folder[0]


def _report_listed(project: Project, file: Path, flags: Flags) -> None:
    listed = f"{paths.shorten(project.path)} is already in {paths.shorten(file)}, as {project.name}."
    if flags:
        raise Failure(f"{listed} Edit it there, or give another --name to add a second project in that folder.")
    say(listed)
    if problem := folder_problem(project.path):
        say(f"It stays blocked. {problem}")
    else:
        say(f"To check it: {wording.command('doctor', project)}")


def _propose(repository: Repository, theirs: ToolFiles, config: Config, flags: Flags) -> Found:
    mode = _mode(theirs.folder, flags)
    needs = needs_of(mode)
    if not needs.proposal:
        return Found(Answers(mode=mode))
    found = detect.propose(repository, theirs, needs_metric=needs.metric)
    found.answers.name = _free_name(theirs.folder, config)
    if team.shares_branch(repository):
        found.answers.merge = Merge.BRANCH.value
    return found


def _mode(folder: Path, flags: Flags) -> str:
    """Return the mode to write. Empty leaves it to the config."""
    if "mode" in flags:
        return str(flags["mode"])
    if _is_claude_folder(folder) and "metric_command" not in flags:
        return MODE_FOR_CLAUDE_FOLDER.value
    return ""


def _free_name(folder: Path, config: Config) -> str:
    """Make up a name if the folder's own is taken. Empty if that will do."""
    taken = {project.name.casefold() for project in config.projects}
    if folder.name.casefold() in taken:
        return f"{folder.parent.name}-{folder.name}"
    return ""


def _with_flags(proposed: Answers, flags: Flags) -> Answers:
    answers = replace(proposed, **flags)
    if flags.get("frozen"):  # To freeze one more file must not thaw the others.
        answers.frozen = proposed.frozen + flags["frozen"]
    if proposed.suite and (flags.keys() & {"metric", "pattern", "metric_command"} or flags.get("suite") == Suite.NONE):
        answers.suite = flags.get("suite", "")
        answers.metric_command = flags.get("metric_command", "")
    if answers.metric != proposed.metric and "direction" not in flags:
        answers.direction = ""  # The proposed direction was that of another metric.
    return answers


def _complete_metric(new_project: NewProject, proposed: Answers, flags: Flags, *, is_asking: bool) -> None:
    """Learn what no log of the other tool has told: the metric from its script, and the direction from its prompt."""
    answers = new_project.answers
    is_chosen = not flags.keys().isdisjoint(["metric", "metric_command", "pattern", "suite"])
    if proposed.metric_command and not proposed.suite and not is_chosen:
        if not answers.metric:
            answers.metric = _printed_metric(new_project, is_asking=is_asking)
        elif _MICROSECONDS.search(answers.metric):
            answers.metric = _as_printed(answers.metric, new_project.printed_metrics())
    if not answers.direction:
        answers.direction = pi_prompt.stated_direction(proposed.goal, answers.metric)


def _as_printed(logged: str, printed: list[str]) -> str:
    """A log may say `total_µs` where the script prints `total_us`, or the reverse."""
    spelled_alike = [name for name in printed if _MICROSECONDS.sub("us", name) == _MICROSECONDS.sub("us", logged)]
    if logged in printed or not spelled_alike:
        return logged
    return spelled_alike[0]


def _printed_metric(new_project: NewProject, *, is_asking: bool) -> str:
    """Run the script, and pick the likeliest of the metrics that it prints. Empty if it prints none."""
    names = new_project.printed_metrics()
    if not names:
        say("The script prints no metric, so its wall time counts.")
        return ""
    printed = f"The script prints {listing(names, _MOST_METRICS_SHOWN)}."
    likely = pi_prompt.primary_metrics(new_project.answers.goal, names) or names
    if len(likely) > 1 and not is_asking:
        raise UsageError(f"{printed} Choose one with --metric, and give --direction.")
    say(printed)
    return likely[0]


def _settled(proposed: Answers, folder: Path, flags: Flags) -> set[str]:
    """Name the answers that need no question."""
    settled = set(flags)
    if proposed.goal:  # It is too long to edit on one line.
        settled.add("goal")
    if _is_claude_folder(folder):
        settled.add("integrity")
    return settled


def _ask_until_it_works(new_project: NewProject, config: Config, settled: set[str]) -> Tried:
    while True:
        questions.ask(new_project.answers, config, settled)
        try:
            return new_project.try_out()
        except Failure as failure:
            click.echo(printable(f"\n{failure}\n"), err=True)
        if not confirm("Change your answers and try again?", assume_yes=False):
            raise Failure("Nothing was added.")
        settled = set()  # Any answer may be at fault, a flag's too.


def _try_once(new_project: NewProject) -> Tried:
    try:
        return new_project.try_out()
    except Failure as failure:
        message = f"{failure}\nNothing was added. `autoresearchd init --help` has the flags."
        if new_project.answers.suite:
            message += " `--suite none` leaves the project's benchmarks out."
        raise type(failure)(message) from None  # The type decides the exit code.


def _sign_off(file: Path, *, assume_yes: bool) -> None:
    if confirm(f"Add this to {paths.shorten(file)}?", assume_yes=assume_yes):
        return
    if is_attended():
        raise Failure("Nothing was added.")
    raise Failure("Nothing was added. Without a terminal, sign off with --yes.")


def _say_next_steps(project: Project, theirs: ToolFiles) -> None:
    for log in theirs.logs:
        command = f"autoresearchd import {shlex.quote(str(log))} --project {shlex.quote(project.name)}"
        say(f"To let agents learn from your earlier runs: `{command}`")
    say(f"Next: `{wording.command('doctor', project)}`, then `{wording.command('run', project, '-n 1')}`.\n")
