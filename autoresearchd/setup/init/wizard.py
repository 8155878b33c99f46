"""`init`: from a folder to a project in the config whose commands have been seen to work."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked, Failure, UsageError
from autoresearchd.base.text import count, listing, one_line, printable
from autoresearchd.config import load
from autoresearchd.config.schema import Config, Project
from autoresearchd.exchange.other_tools import layouts
from autoresearchd.git.repository import Repository, folder_problem
from autoresearchd.log import wording
from autoresearchd.setup import config_edit
from autoresearchd.setup.init import claude_repo, detect, estimate, pi_layout, trial
from autoresearchd.setup.init.answers import Answers, Found, ask
from autoresearchd.setup.rehearsal import rehearse
from autoresearchd.setup.terminal import confirm, is_attended, say


def add(folder: Path, file: Path, flags: dict[str, Any], *, assume_yes: bool) -> None:
    """`flags` holds the fields of Answers that the command line gave."""
    theirs = layouts.locate(folder)
    if theirs.folder != folder:
        folder = theirs.folder
        say(f"The project is {paths.shorten(folder)}, which `workingDir` names.")
    config, is_claudes = config_edit.current(file), folder.resolve() == paths.claude_dir().resolve()
    if is_claudes:
        claude_repo.offer(assume_yes)
    repository = _repository(folder, is_claudes=is_claudes)
    listed = [each for each in config.projects if Path(each.path).resolve() == folder.resolve()]
    if listed and (not flags.get("name") or flags["name"] in (each.name for each in listed)):
        return _report_listed(listed[0], file, has_flags=bool(flags))
    is_judged = flags.get("mode") == "judge" or (is_claudes and not flags.keys() & {"mode", "metric_command"})
    found = Found(Answers(mode="judge")) if is_judged else detect.propose(repository, theirs, flags.get("mode", ""))
    answers = replace(found.answers, **{"name": "" if is_judged else _free_name(folder, config), **flags})
    if answers.metric != found.answers.metric and "direction" not in flags:
        answers.direction = ""
    is_asking = not assume_yes and is_attended()
    if found.answers.metric_command and not (answers.metric or flags.keys() & {"metric", "metric_command"}):
        answers.metric = _printed_metric(answers, folder, file, is_asking=is_asking)
    answers.direction = answers.direction or pi_layout.stated_direction(found.answers.goal, answers.metric)
    if found.answers.goal:  # It is too long to edit on one line.
        flags = {"goal": answers.goal, **flags}
    if is_claudes:
        flags = {"integrity": "none", **flags}
    config, tried = _settle(answers, folder, file, config, set(flags) if is_asking else None)
    if not confirm(f"Add this to {paths.shorten(file)}?", assume_yes=assume_yes):
        raise Failure("Nothing was added." + ("" if is_attended() else " Without a terminal, sign off with --yes."))
    config_edit.save(file, answers.project(paths.shorten(folder)), answers.budget())
    project = config.projects[-1]
    say(f"Added {project.name} to {paths.shorten(file)}.")
    if queued := pi_layout.queue(project, found.ideas):
        say(queued)
    for log in theirs.logs:
        command = f"autoresearchd import {shlex.quote(str(log))} --project {shlex.quote(project.name)}"
        say(f"To let agents learn from your earlier runs: `{command}`")
    say(f"Next: `{wording.command('doctor', project)}`, then `{wording.command('run', project, '-n 1')}`.\n")
    return say("\n".join(estimate.describe(config, project, tried) + found.advice))


def _repository(folder: Path, *, is_claudes: bool) -> Repository:
    shown = paths.shorten(folder)
    if not folder.is_dir():
        raise Failure(f"{shown} is not a folder. Give the path of a project.")
    if not claude_repo.is_versioned(folder):
        advice = "Nothing was changed." if is_claudes else "Run `git init` there, commit, and try again."
        raise Failure(f"{shown} is not a git repository with a checkout. {advice}")
    return Repository(str(folder))


def _report_listed(project: Project, file: Path, *, has_flags: bool) -> None:
    listed = f"{paths.shorten(project.path)} is already in {paths.shorten(file)}, as {project.name}."
    if has_flags:
        raise Failure(f"{listed} Edit it there, or give another --name to add a second project in that folder.")
    say(listed)
    problem = folder_problem(project.path)
    say(f"It stays blocked. {problem}" if problem else f"To check it: {wording.command('doctor', project)}")


def _free_name(folder: Path, config: Config) -> str:
    """Empty if the folder's own name will do."""
    is_taken = folder.name.casefold() in (project.name.casefold() for project in config.projects)
    return f"{folder.parent.name}-{folder.name}" if is_taken else ""


def _printed_metric(answers: Answers, folder: Path, file: Path, *, is_asking: bool) -> str:
    """For another tool's script, whose metric no log names. Empty if it prints none, and so is timed."""
    config = _with_project(file, answers.project(paths.shorten(folder)), {})
    with rehearse(config, file, config.projects[-1], lambda phase: say(f"Trial: {phase}")) as job:
        names = trial.printed_metrics(job)
    likely = pi_layout.primary(answers.goal, names) or names
    if len(likely) > 1 and not is_asking:
        raise UsageError(f"The script prints {listing(names, 20)}. Choose one with --metric, and give --direction.")
    say(f"The script prints {listing(names, 20) or 'no metric, so its wall time counts'}.")
    return likely[0] if likely else ""


def _settle(
    answers: Answers, folder: Path, file: Path, config: Config, settled: set[str] | None
) -> tuple[Config, trial.Trial]:
    """Ask for what is not `settled` (None: for nothing) and try the answers, until they work or the user gives up."""
    while True:
        if settled is not None:
            ask(answers, config, settled)
        try:
            return _try(answers, folder, file)
        except Failure as failure:
            if settled is None:
                raise type(failure)(
                    f"{failure}\nNothing was added. `autoresearchd init --help` has the flags."
                ) from None
            click.echo(printable(f"\n{failure}\n"), err=True)
            if not confirm("Change your answers and try again?", assume_yes=False):
                raise Failure("Nothing was added.") from None
            settled = set()


def _try(answers: Answers, folder: Path, file: Path) -> tuple[Config, trial.Trial]:
    if not (answers.benchmarks or answers.metric_command or answers.mode):
        raise Blocked(
            "There is nothing to measure. Give a command that must pass (--benchmark), or one to "
            "measure. To have a model judge prose instead, give --mode judge."
        )
    if answers.metric and not answers.direction:
        raise UsageError(f"Say whether a lower or a higher {answers.metric} is better, with --direction.")
    keys, budget = answers.project(paths.shorten(folder)), answers.budget()
    shown = keys | ({"goal": one_line(answers.goal, 100)} if "\n" in answers.goal else {})
    say("\n" + config_edit.render({"projects": [shown]} | ({"budget": budget} if budget else {})))
    config = _with_project(file, keys, budget)
    project = config.projects[-1]
    with rehearse(config, file, project, lambda phase: say(f"Trial: {phase}")) as job:
        tried = trial.conduct(job)
    say(f"It works: {tried.result}.")
    if tried.failures:
        say(f"It is flaky: {count(tried.failures, 'run')} failed, and passed when repeated.")
    if tried.pinned:
        say(f"The commands name {listing(tried.pinned)}: frozen like the tests, unless you add them to `unfrozen`.")
    if project.measured and not project.benchmarks:
        say("No command checks that the code stays correct. Add one to `benchmarks`.")
    say(_what_lands(project, job.workspace.branch))
    if not answers.integrity and project.mode == "improve":
        say("If this code analyses study data, keeping the best result is p-hacking: see --integrity.")
    return config, tried


def _with_project(file: Path, keys: config_edit.Keys, budget: config_edit.Keys) -> Config:
    try:
        load.parse(config_edit.render({"projects": [keys]}), file)
        return config_edit.edited(file, keys, budget)[1]
    except UsageError as error:  # Its line number is of a text that was never saved.
        raise UsageError(re.sub(r"^.*?:\d+: (projects\[\d+\]\.)?", "", str(error)) + ".") from None


def _what_lands(project: Project, branch: str) -> str:
    if project.makes_findings:
        return f"It makes findings, and merges nothing without `{wording.command('run', project, '--fix')}`."
    if project.merge == "review":
        return "A model judges each change, and winners wait until you accept them."
    return f"Winners are merged into {branch} unasked. To review each, add `merge: review` to the project."
