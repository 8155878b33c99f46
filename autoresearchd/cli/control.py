"""Commands that start and end work."""

import os
import sys
from typing import TYPE_CHECKING

import click

from autoresearchd.base import live, locks
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import printable
from autoresearchd.cli import common
from autoresearchd.demo.agent import DemoAgent

if TYPE_CHECKING:
    from autoresearchd.config.schema import Config


@click.command()
@common.config_option
def start() -> None:
    """Start the daemon in the background, and clear the off switch."""
    from autoresearchd.config.load import load
    from autoresearchd.daemon import control
    from autoresearchd.workspace.scope import survey

    file = common.config_file()
    config = load(file)
    survey.check_scopes(config)
    if control.start(file):
        click.echo("Started.")
    else:
        click.echo("Already running.")
    _print_status(config)
    _report_problems_of_daemon()


def _print_status(config: "Config") -> None:
    from autoresearchd.log.log import Log
    from autoresearchd.views.status import inquiry, status_text

    now = inquiry.gather(config, Log())
    status_text.show(now)


def _report_problems_of_daemon() -> None:
    from autoresearchd.daemon.service import variables

    running = live.read(locks.DAEMON)
    if running.get("service"):
        warning = variables.key_warning()
        if warning:
            click.echo(warning, err=True)
    if problem := running.get("problem"):
        raise Failure(f"The daemon runs, but has no session yet. {problem}")


@click.command()
@common.config_option
def stop() -> None:
    """End all work and the tmux session, and set the off switch."""
    from autoresearchd.daemon import control

    stopped = control.stop()
    outcome = "Stopped" if stopped.was_running else "It was not running"
    click.echo(f"{outcome}. Nothing starts until `autoresearchd start`.")
    for problem in stopped.problems:
        click.echo(printable(problem), err=True)


@click.command()
@click.option("--launchd", is_flag=True, hidden=True)
@common.config_option
def daemon(launchd: bool) -> None:
    """Run the daemon in the foreground."""
    from autoresearchd.daemon import supervisor

    file = common.config_file(follow_daemon=False)
    if launchd:
        supervisor.main_under_launchd(file)
    else:
        supervisor.main(file)


@click.command()
@common.config_option
@click.pass_context
def attach(context: click.Context) -> None:
    """Join the tmux session. Ctrl-b d leaves it running."""
    from autoresearchd.daemon import control

    callers_tmux = context.meta[common.CALLERS_TMUX]
    command = control.attach_command(callers_tmux)
    if "switch-client" in command:
        os.environ["TMUX"] = callers_tmux  # It tells tmux which client to switch.
    elif not sys.stdin.isatty():
        raise Failure("`attach` needs a terminal. Without one, use `autoresearchd status` or `autoresearchd log`.")
    os.execvp(command[0], command)


@click.command()
@click.option(
    "--agent",
    type=common.one_of(DemoAgent),
    default=DemoAgent.SCRIPTED.value,
    help="`claude` uses the real Claude Code with your login, and spends up to $3.",
)
@click.option("--attach", is_flag=True, help="Watch it in the tmux session, and read what happened afterwards.")
def demo(agent: str, attach: bool) -> None:
    """See the whole system work on a sample, with no login."""
    from autoresearchd.demo import tour

    tour.main(DemoAgent(agent), attach=attach)
