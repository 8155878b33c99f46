"""The command line. Each command imports what it needs when it runs, since the libraries are slow to load."""

import os
import sys
from contextlib import suppress
from typing import Any

import click

from autoresearchd.base import environment
from autoresearchd.base.errors import Failure
from autoresearchd.base.signals import Ended
from autoresearchd.base.text import printable
from autoresearchd.cli import common, control, exchange, install, mcp, results, review, run, setup, steer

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

# What is typed after `autoresearchd`, and what it does. Each is shown in its command's help.
_EXAMPLES = {
    "init": "The repository that you are in, with questions",
    "init ~/.claude": "Your skills and instructions",
    "init --yes --benchmark 'make test' --scope src/": "With no questions",
    "install --dry-run": "See what would change",
    "install --no-systemd": "Start only with Claude Code",
    "completion bash >> ~/.bashrc": "For bash 4.4 or later",
    "completion zsh >> ~/.zshrc": "For zsh, after compinit",
    "completion fish > ~/.config/fish/completions/autoresearchd.fish": "For fish",
    "run billing -n 1": "One experiment",
    "run audit --diff --fail-on high": "In CI, for a project in `mode: security`",
    "report --html report.html --watch": "A page that stays up to date",
    "log billing --status keep --since 12h": "Last night's wins",
    "log --follow": "Experiments as they end",
    "show billing 7": "Why experiment 7 won or lost",
    "config --schema > autoresearch.schema.json": "For your editor",
    "steer billing 'Leave the public API alone'": "Add to every later prompt",
    "idea billing 'Cache the tax table'": "Have this tried next",
    "idea billing --drop 3": "Reject idea 3",
    "answer billing narrow src/tax": "Keep a stuck project to one folder",
    "answer billing --question 7 'Yes, it may change'": "Reply to the agent of experiment 7",
    "finalize billing --join 3,7": "With experiments 3 and 7 on one branch",
    "export billing --format tsv > results.tsv": "For a spreadsheet",
}
_FIRST_STEPS = {
    "demo": "See it work, with no login",
    "init ~/work/billing": "Add a project",
    "start": "Let it work in the background",
    "status": "See what was won, and what needs you",
    "log --help": "Each command has help of its own",
}


def _epilog(examples: dict[str, str]) -> str | None:
    """click leaves the lines of a paragraph as they are if it starts with a backspace."""
    lines = [f"  # {meaning}\n  autoresearchd {typed}" for typed, meaning in examples.items()]
    return "\n".join(["\b", "Examples:", *lines]) if lines else None


def _with_examples(command: click.Command) -> click.Command:
    command.epilog = _epilog({typed: does for typed, does in _EXAMPLES.items() if typed.split()[0] == command.name})
    return command


class _Group(click.Group):
    def invoke(self, context: click.Context) -> Any:
        context.meta[common.CALLERS_TMUX] = os.environ.get("TMUX", "")
        if os.environ.get("NO_COLOR"):  # rich looks at this by itself, and click does not.
            context.color = False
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
    commands=[_with_examples(command) for commands in _SECTIONS.values() for command in commands],
    epilog=_epilog(_FIRST_STEPS),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="autoresearchd")
@common.config_option
def cli() -> None:
    """Lets a coding agent try one change at a time on your repositories, and merges only measured gains."""
