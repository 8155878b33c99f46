"""Commands that tie the daemon to Claude Code, the service manager and the shell."""

import sys
from pathlib import Path

import click

from autoresearchd.base import locks, paths, switch
from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import printable
from autoresearchd.cli import common

_no_service_option = click.option(
    "--no-service", "--no-systemd", is_flag=True, help="Leave the systemd unit or launchd agent alone."
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command()
@_no_service_option
@click.option("--statusline", is_flag=True, help="Also read exact context and quota from the status line. Yours stays.")
@_dry_run_option
@common.config_option
def install(no_service: bool, statusline: bool, dry_run: bool) -> None:
    """Add the hook, skill and service, so that it starts by itself."""
    from autoresearchd.setup.install import installer
    from autoresearchd.setup.install.changes import Editor

    file = common.named_config() or installer.installed_config() or paths.default_config()
    installer.install(Editor(_say, dry_run), file, service=not no_service, status_line=statusline)
    if not dry_run:
        _conclude_install(file)


def _conclude_install(file: Path) -> None:
    from autoresearchd.config.load import load
    from autoresearchd.setup.init import claude_repo

    try:
        config = load(file)
    except UsageError as error:
        _say(f"\nInstalled, but nothing starts yet. {_why_unusable(file, error)}")
        return
    _say(f"\nInstalled for {paths.shorten(file)}. {_how_it_starts(file)}")
    if any(project.is_claude_config for project in config.projects):
        claude_repo.offer(config, assume_yes=False)


def _why_unusable(file: Path, error: UsageError) -> str:
    if file.exists():
        return str(error)
    return f"There is no {paths.shorten(file)}. Run `autoresearchd init`."


def _how_it_starts(file: Path) -> str:
    if switch.is_off():
        return "The off switch is set, so nothing starts until `autoresearchd start`."
    if locks.is_held(locks.DAEMON):
        return "The daemon is running."
    command = "autoresearchd start"
    if file != paths.default_config():
        command += f" --config {paths.shorten(file)}"
    return f"It starts when you next open Claude Code, or now with `{command}`."


@click.command()
@_no_service_option
@click.option("--statusline", is_flag=True, expose_value=False, help="Implied: your status line is always put back.")
@_dry_run_option
@common.config_option
def uninstall(no_service: bool, dry_run: bool) -> None:
    """Take out the hook, skill and service. The config and the log stay."""
    from autoresearchd.setup.install import installer
    from autoresearchd.setup.install.changes import Editor

    installer.uninstall(Editor(_say, dry_run), service=not no_service)
    if dry_run:
        return
    message = "\nUninstalled. The config and the log stay."
    if locks.is_held(locks.DAEMON):
        message += " The daemon still runs: `autoresearchd stop` ends it."
    _say(message)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes your shell complete these commands."""
    from click.shell_completion import shell_complete

    shell_complete(
        cli=context.find_root().command,
        ctx_args={},
        prog_name="autoresearchd",
        complete_var="_AUTORESEARCHD_COMPLETE",
        instruction=f"{shell}_source",
    )


# __main__ runs the usual forms of `hook` and `statusline` without loading this module.


@click.command()
@common.config_option
def hook() -> None:
    """What Claude Code calls when a session starts."""
    from autoresearchd.claude_code import hook

    hook.main(str(common.config_file(follow_daemon=False)))


@click.command()
@click.option("--wrap", metavar="COMMAND", help="Your own status line, to show instead.")
@common.config_option
def statusline(wrap: str | None) -> None:
    """What Claude Code calls to draw its status line."""
    from autoresearchd.claude_code import statusline

    sys.exit(statusline.main(wrap))


@click.command("clear-away", hidden=True)
def clear_away() -> None:
    """What systemd runs once the service's daemon has gone, in case it was killed."""
    from autoresearchd.daemon import control

    if not locks.is_held(locks.DAEMON):
        control.clear_away()


def _say(line: str) -> None:
    click.echo(printable(line))
