"""`run`: one project's loop in the foreground."""

from typing import TYPE_CHECKING

import click

from autoresearchd.base import live, locks, signals
from autoresearchd.base.errors import FailOn, Failure, UsageError
from autoresearchd.base.text import count, printable
from autoresearchd.cli import common
from autoresearchd.log import threats, wording

if TYPE_CHECKING:
    from autoresearchd.log.situation import Situation
    from autoresearchd.loop.job import Job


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
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.loop import worker
    from autoresearchd.loop.job import Job
    from autoresearchd.views.panes.worker import Display

    file = common.config_file()
    config = load(file)
    project = common.find_project(config, name)
    if (fix and not project.makes_findings) or ((diff or fail_on) and project.mode != "security"):
        owners = "--fix is for `mode: debug` and `security`; --diff and --fail-on are for `security`"
        raise UsageError(f"{project.name} is in `mode: {project.mode}`. {owners}.")
    signals.raise_on_end()
    try:
        with Display().showing() as display:
            progress = Progress(project.name, display)
            job = Job(config, file, project, Log(), progress, fix=fix, diff=diff, at_head=bool(fail_on))
            if fix and fail_on and job.workspace.is_detached:
                raise Failure(
                    "--fail-on audits what is checked out, and --fix repairs the project's branch, which is elsewhere. "
                    "Check that branch out, or leave out one of the two."
                )
            halted = worker.run(job, experiments)
    except locks.Taken:
        raise _taken(project.name) from None
    _conclude(job, halted, experiments or 0, fail_on)


def _taken(name: str) -> Failure:
    pid, is_daemons = live.read(locks.of_project(name)).get("pid"), locks.is_held(locks.DAEMON)
    ending = "`autoresearchd stop` ends the daemon's workers" if is_daemons else "Ctrl-C in its terminal ends it"
    return Failure(f"{name} is being run already, by process {pid}. Wait for that; {ending}.")


def _conclude(job: "Job", halted: "Situation | None", experiments: int, fail_on: str | None) -> None:
    from autoresearchd.log import summary
    from autoresearchd.loop.modes import security
    from autoresearchd.views import findings
    from autoresearchd.views.status import status_text

    past = job.past
    if past.segment.baseline:
        click.echo(f"\n{printable(summary.describe(job.project, past))}")
    common.print_lines([*findings.in_brief(past.findings), *status_text.suggestion(past.watch.suggestion)])
    message = f"Ran {count(experiments, 'experiment')}, as asked."
    if halted:
        message = f"{job.name} is {halted.state}: {halted.detail}" + f"\nNext: {halted.command}" * bool(halted.command)
    grave = [
        each for each in past.findings.unresolved() if fail_on and threats.is_at_least(each.finding.severity, fail_on)
    ]
    if halted and halted.state != "done" and not grave:
        raise Failure(message)
    click.echo(printable(message))
    if grave:
        see = wording.command("findings", job.project)
        raise FailOn(f"--fail-on {fail_on} is met by {count(len(grave), 'open finding')}. See `{see}`.")
    if fail_on and (shortfall := security.shortfall(job)):
        log = wording.command("log", job.project)
        raise Failure(f"--fail-on {fail_on} cannot pass: {shortfall}. See `{log}`, and run this again.")
