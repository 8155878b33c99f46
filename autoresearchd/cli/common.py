"""What the commands share: options, finding the config and a project in it, and output."""

import difflib
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import listing, one_line, printable

if TYPE_CHECKING:
    from rich.console import RenderableType

    from autoresearchd.config.schema import Config, Project

# Keys of `context.meta`, which the group and its commands share.
CALLERS_TMUX = "autoresearchd.tmux"
_NAMED_CONFIG = "autoresearchd.config"

_MOST_PROJECTS_LISTED = 20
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
        return _daemons_config() or paths.default_config()
    return paths.default_config()


def config_in_force() -> "Config":
    config, _error = config_and_error()
    return config


def config_and_error() -> "tuple[Config, str | None]":
    """Load the config. If it is broken while the daemon runs on it, return the last good one, and the error."""
    from autoresearchd.config import snapshot
    from autoresearchd.config.load import load

    file = config_file()
    try:
        return load(file), None
    except UsageError as error:
        if file != _daemons_config():
            raise
        last_good = snapshot.read()
        if last_good is None:
            raise
        return last_good, str(error)


def config_if_usable() -> "Config | None":
    """Return the config in force, or None if it is missing or broken."""
    with suppress(UsageError):
        return config_in_force()
    return None


def _daemons_config() -> Path | None:
    daemon = live.of_holder(locks.DAEMON)
    if daemon and daemon.get("config"):
        return Path(daemon["config"])
    return None


# Projects.


def project_named(name: str) -> "Project":
    return find_project(config_in_force(), name)


def find_project(config: "Config", name: str) -> "Project":
    """Find a project by its name, or else by its folder."""
    if project := config.project(name):
        return project
    folder = Path(name).resolve()
    in_folder = [project for project in config.projects if Path(project.path).resolve() == folder]
    if len(in_folder) == 1:
        return in_folder[0]
    raise _unknown_project(name, [project.name for project in config.projects])


def _unknown_project(name: str, known: list[str]) -> UsageError:
    problem = f"There is no project {one_line(name)!r}."
    if similar := difflib.get_close_matches(name, known, n=1):
        return UsageError(f"{problem} Did you mean {similar[0]}?")
    return UsageError(f"{problem} The config has: {listing(known, _MOST_PROJECTS_LISTED) or 'none'}.")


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


def print_json(value: object) -> None:
    import msgspec

    encoded = msgspec.json.encode(value)
    click.echo(msgspec.json.format(encoded, indent=2))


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
