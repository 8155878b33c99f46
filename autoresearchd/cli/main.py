"""The command line. Each command imports what it needs when it runs, since the libraries are slow to load."""

import os
import sys
from contextlib import suppress
from typing import Any

import click

from autoresearchd.cli import common, control, exchange, install, mcp, results, review, run, setup, steer
from autoresearchd.state import environment
from autoresearchd.state.errors import Failure
from autoresearchd.state.signals import Ended
from autoresearchd.state.text import printable

_SECTIONS: dict[str, list[click.Command]] = {
    "Set up": [*setup.COMMANDS, *install.COMMANDS],
    "Run": [control.demo, control.start, control.stop, control.attach, run.run, control.daemon, control.pane],
    "See": [
        results.status,
        review.report,
        results.log,
        results.show,
        results.findings,
        results.wiki,
        results.audit,
        results.config,
    ],
    "Steer": [steer.steer, steer.idea, steer.answer, steer.pause, steer.resume],
    "Review": [steer.accept, steer.reject, steer.revert, review.finalize],
    "Other tools": [*exchange.COMMANDS, *mcp.COMMANDS],
}


class _Group(click.Group):
    def invoke(self, context: click.Context) -> Any:
        context.meta[common.CALLERS_TMUX] = os.environ.get("TMUX", "")
        environment.adopt(os.environ)
        try:
            return super().invoke(context)
        except Failure as failure:
            click.echo(printable(str(failure)), err=True)
            sys.exit(failure.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(printable(f"{error}. Check the path, its rights and the free space."), err=True)
            sys.exit(1)
        except Ended:
            with suppress(OSError):
                click.echo("Interrupted. What was under way has been cleaned up.", err=True)
            sys.exit(1)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(each.name or "", each.get_short_help_str(68)) for each in commands if not each.hidden]
                )


@click.group(
    cls=_Group,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="autoresearchd")
@common.config_option
def cli() -> None:
    """Lets a coding agent try one change at a time on your repositories, and merges only measured gains."""
