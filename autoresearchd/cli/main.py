"""The command line. Each command imports what it needs when it runs, since the libraries are slow to load."""

import os
from typing import Any

import click

from autoresearchd.base import environment
from autoresearchd.cli import (
    common,
    compare,
    config,
    control,
    doctor,
    examples,
    exchange,
    failures,
    friction,
    init,
    install,
    log,
    mcp,
    report,
    results,
    retry,
    review,
    run,
    steer,
    workload,
)

# Every command, in the order of the help.
_SECTIONS: dict[str, list[click.Command]] = {
    "Set up": [
        init.init,
        workload.workload,
        doctor.doctor,
        install.install,
        install.uninstall,
        install.completion,
        install.hook,
        install.statusline,
        install.clear_away,
    ],
    "Run": [control.demo, control.start, control.stop, control.attach, run.run, control.daemon],
    "See": [
        results.status,
        report.report,
        log.log,
        results.show,
        results.findings,
        results.wiki,
        results.audit,
        compare.compare,
        friction.friction,
        config.config,
    ],
    "Steer": [steer.steer, steer.idea, steer.answer, steer.notes, steer.pause, steer.resume],
    "Review": [review.accept, review.reject, review.revert, retry.retry, review.finalize],
    "Other tools": [exchange.import_, exchange.export, mcp.mcp, mcp.hold],
}
_LONGEST_SUMMARY = 68


class _Group(click.Group):
    """Lists its commands in sections, and turns their failures into a message and an exit code."""

    def invoke(self, context: click.Context) -> Any:
        _adopt_environment(context)
        with failures.reported():
            return super().invoke(context)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            summaries = [_name_and_summary(command) for command in commands if not command.hidden]
            with formatter.section(title):
                formatter.write_dl(summaries)


def _adopt_environment(context: click.Context) -> None:
    context.meta[common.CALLERS_TMUX] = os.environ.get("TMUX", "")  # `adopt` drops it, and `attach` needs it.
    if os.environ.get("NO_COLOR"):  # rich looks at this by itself, and click does not.
        context.color = False
    environment.adopt(os.environ)


def _name_and_summary(command: click.Command) -> tuple[str, str]:
    return command.name or "", command.get_short_help_str(_LONGEST_SUMMARY)


def _commands_with_examples() -> list[click.Command]:
    commands = []
    for section in _SECTIONS.values():
        commands += section
    for command in commands:
        command.epilog = examples.of_command(command.name)
    return commands


@click.group(
    cls=_Group,
    commands=_commands_with_examples(),
    epilog=examples.first_steps(),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="autoresearchd")
@common.config_option
def cli() -> None:
    """Lets a coding agent try one change at a time on your repositories, and merges only measured gains."""
