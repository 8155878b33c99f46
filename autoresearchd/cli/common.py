"""What the commands share: options, finding the config and a project in it, and output."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoresearchd.base import paths
from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import printable
from autoresearchd.cli import configs

if TYPE_CHECKING:
    from rich.console import RenderableType

    from autoresearchd.config.schema import Config, Project

# Keys of `context.meta`, which the group and its commands share.
CALLERS_TMUX = "autoresearchd.tmux"
_NAMED_CONFIG = "autoresearchd.config"

_ERASE_LINE = "\x1b[K"


# Options and arguments.


def one_of(words: Iterable[str]) -> "click.Choice[str]":
    """Make a choice of an enum's values. Given the enum itself, click would ask for the names of its members."""
    return click.Choice([str(word) for word in words])


def experiment_id(typed: str) -> int:
    """Read `7` or `#7`."""
    digits = typed.removeprefix("#")
    if not digits.isdecimal():
        raise ValueError(f"{typed!r} is not a number. `autoresearchd log` lists the ids.")
    return int(digits)


def _remember_config(context: click.Context, _option: click.Parameter, file: Path | None) -> None:
    if file:
        context.meta[_NAMED_CONFIG] = paths.typed(file)


def _complete_project(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Offer the projects' names. A missing or broken config offers none, as an error would spoil the typed line."""
    try:
        with context.scope(cleanup=False):
            config = config_in_force()
    except (UsageError, OSError):
        return []
    return [project.name for project in config.projects if project.name.startswith(typed)]


config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    callback=_remember_config,
    expose_value=False,
    help="The config, instead of ~/.claude/autoresearch.yaml.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_argument = click.argument("name", metavar="PROJECT", shell_complete=_complete_project)
optional_project_argument = click.argument(
    "name", metavar="[PROJECT]", required=False, shell_complete=_complete_project
)
experiment_argument = click.argument("number", metavar="ID", type=experiment_id)


# The config.


def named_config() -> Path | None:
    """Return the file that --config names, whether it came before the command or after it."""
    return click.get_current_context().meta.get(_NAMED_CONFIG)


def config_file(*, follow_daemon: bool = True) -> Path:
    """Return the file named by --config, else the running daemon's, else the default."""
    if named := named_config():
        return named
    if follow_daemon:
        return configs.usual_file()
    return paths.default_config()


def config_in_force() -> "Config":
    config, _error = config_and_error()
    return config


def config_and_error() -> "tuple[Config, str | None]":
    from autoresearchd.config.load import load

    return configs.load_or_last_good(config_file(), load)


def config_if_usable() -> "Config | None":
    """Return the config in force, or None if it is missing or broken."""
    with suppress(UsageError):
        return config_in_force()
    return None


# Projects.


def project_named(name: str) -> "Project":
    return configs.find_project(config_in_force(), name)


def logged_name(name: str) -> str:
    """Return the name that a project has in the log.

    The log is asked first, so results stay readable after a project has left the config, and while that is broken.
    """
    from autoresearchd.log.log import Log

    if name in Log().history().projects:
        return name
    return project_named(name).name


def optional_logged_name(name: str | None) -> str | None:
    if not name:
        return None
    return logged_name(name)


# Output.


def print_lines(lines: "Iterable[RenderableType]") -> None:
    from autoresearchd.views import style

    screen = style.console()
    for line in lines:
        screen.print(line)


def show_phase(phase: str) -> None:
    """Say what is being done, on a line that the next one overwrites. An empty phase only clears that line."""
    if not sys.stderr.isatty():
        return
    line = _ERASE_LINE
    if phase:
        line += f"  {phase}\r"
    click.echo(line, nl=False, err=True, color=True)  # Without `color`, NO_COLOR would strip the escape code.


def print_caveats(only: str | None) -> None:
    """Print the warning that must go with a project's results, if it has one: for `only` that one, or for all."""
    from autoresearchd.log import summary
    from autoresearchd.log.log import Log

    for name, past in Log().history().projects.items():
        if only not in (None, name):
            continue
        caveat = summary.caveat(past)
        if not caveat:
            continue
        if only is None:
            caveat += f" in {name}"
        click.secho(printable(caveat), bold=True)
