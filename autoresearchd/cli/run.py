"""`run`: one project's loop in the foreground."""

from typing import TYPE_CHECKING

import click

from autoresearchd.base import live, locks, signals
from autoresearchd.base.errors import FailOn, Failure
from autoresearchd.base.text import count, printable
from autoresearchd.cli import common, configs
from autoresearchd.log import threats

if TYPE_CHECKING:
    from autoresearchd.config.schema import Project
    from autoresearchd.log.fold.past import Past
    from autoresearchd.log.situation import Situation

_FIX_ELSEWHERE = (
    "--fail-on audits what is checked out, and --fix repairs the project's branch, which is elsewhere. "
    "Check that branch out, or leave out one of the two."
)


@click.command()
@common.project_argument
@click.option(
    "-n", "experiments", type=click.IntRange(min=1), metavar="N", help="How many. Default: until a stop rule."
)
@click.option("--fix", is_flag=True, help="debug, security: also repair confirmed bugs, and critical or high findings.")
@click.option("--diff", is_flag=True, help="security: audit only what has changed since the last audit.")
@click.option(
    "--fail-on",
    type=click.Choice(threats.SEVERITIES, case_sensitive=False),
    help="security: audit what is checked out. Exit 3 if a finding this grave is open, 1 if the audit falls short.",
)
@common.config_option
def run(name: str, experiments: int | None, fix: bool, diff: bool, fail_on: str | None) -> None:
    """Run one project's experiments here, without the daemon or tmux."""
    from autoresearchd.config.load import load
    from autoresearchd.experiment.mode import RunFlags
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.modes.choice import require_flags_allowed
    from autoresearchd.modes.findings import audits
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.worker.loop import ForegroundWorker

    file = common.config_file()
    config = load(file)
    project = configs.find_project(config, name)
    flags = RunFlags(fix=fix, diff=diff, at_head=bool(fail_on))
    require_flags_allowed(project, flags)
    log = ProjectLog(Log(), project.name)
    signals.raise_on_end()

    try:
        with Display().showing() as display:
            worker = ForegroundWorker(file, config, project, log, Progress(project.name, display), flags)
            if fix and fail_on and worker.workspace().is_detached:
                raise Failure(_FIX_ELSEWHERE)
            halted = worker.run(experiments)
    except locks.Taken:
        raise _taken(project.name) from None

    _print_results(worker.project, log.past)
    _conclude(worker.project, log.past, halted, experiments or 0, fail_on)
    if fail_on and (shortfall := audits.shortfall(worker.workspace(), log.past.findings)):
        raise Failure(f"--fail-on {fail_on} cannot pass: {shortfall}. {_see('log', project)}, and run this again.")


def _taken(name: str) -> Failure:
    pid = live.read(locks.of_project(name)).get("pid")
    ending = "Ctrl-C in its terminal ends it"
    if locks.is_held(locks.DAEMON):
        ending = "`autoresearchd stop` ends the daemon's workers"
    return Failure(f"{name} is being run already, by process {pid}. Wait for that; {ending}.")


def _print_results(project: "Project", past: "Past") -> None:
    from autoresearchd.log import summary
    from autoresearchd.views import findings
    from autoresearchd.views.status import status_text

    if past.segment.baseline:
        click.echo(f"\n{printable(summary.describe(project, past))}")
    common.print_lines(findings.in_brief(past.findings))
    if past.watch.suggestion:
        status_text.show_suggestion(past.watch.suggestion)


def _conclude(
    project: "Project", past: "Past", halted: "Situation | None", experiments: int, fail_on: str | None
) -> None:
    """Say why the run ended. A halt is a failure unless the project is done, and a grave finding outranks that."""
    from autoresearchd.log.situation import State

    message = _describe(project, halted) if halted else f"Ran {count(experiments, 'experiment')}, as asked."
    severities = [each.finding.severity for each in past.findings.unresolved()]
    grave = [severity for severity in severities if fail_on and threats.is_at_least(severity, fail_on)]
    if halted and halted.state != State.DONE and not grave:
        raise Failure(message)
    click.echo(printable(message))
    if grave:
        raise FailOn(f"--fail-on {fail_on} is met by {count(len(grave), 'open finding')}. {_see('findings', project)}.")


def _describe(project: "Project", halted: "Situation") -> str:
    message = f"{project.name} is {halted.state}: {halted.detail}"
    if halted.command:
        message += f"\nNext: {halted.command}"
    return message


def _see(verb: str, project: "Project") -> str:
    from autoresearchd.log import wording

    return f"See `{wording.command(verb, project)}`"
