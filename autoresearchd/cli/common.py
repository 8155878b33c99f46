"""What the commands share: options, finding the config and a project in it, and output."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import listing, one_line

if TYPE_CHECKING:
    from rich.console import RenderableType

    from autoresearchd.config.schema import Config, Project

CALLERS_TMUX = "autoresearchd.tmux"
_CONFIG = "autoresearchd.config"


def experiment_id(typed: str) -> int:
    if not typed.removeprefix("#").isdecimal():
        raise ValueError(f"{typed!r} is not a number. `autoresearchd log` lists the ids.")
    return int(typed.removeprefix("#"))


def _remember(context: click.Context, _option: click.Parameter, value: Path | None) -> None:
    if value:
        context.meta[_CONFIG] = paths.typed(value)


def complete_project(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """A missing or broken config offers nothing, as an error would spoil the line that is being typed."""
    with context.scope(cleanup=False), suppress(UsageError, OSError):
        return [project.name for project in config_in_force()[0].projects if project.name.startswith(typed)]
    return []


config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    callback=_remember,
    expose_value=False,
    help="The config, instead of ~/.claude/autoresearch.yaml.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_argument = click.argument("name", metavar="PROJECT", shell_complete=complete_project)
optional_project_argument = click.argument("name", metavar="[PROJECT]", required=False, shell_complete=complete_project)


def named_config() -> Path | None:
    return click.get_current_context().meta.get(_CONFIG)


def config_file(*, follow_daemon: bool = True) -> Path:
    """The file named by --config, else the running daemon's, else the default."""
    daemons = (live.of_holder(locks.DAEMON) or {}).get("config") if follow_daemon else None
    return Path(named_config() or daemons or paths.default_config())


def config_in_force() -> "tuple[Config, str | None]":
    """The config. If it is broken while the daemon runs on it: the last good one, and the error."""
    from autoresearchd.config import snapshot
    from autoresearchd.config.load import load

    file = config_file()
    try:
        return load(file), None
    except UsageError as error:
        if (live.of_holder(locks.DAEMON) or {}).get("config") == str(file) and (last_good := snapshot.read()):
            return last_good, str(error)
        raise


def find_project(config: "Config", name: str) -> "Project":
    """By its name, or else by its folder."""
    by_path = [each for each in config.projects if Path(each.path).resolve() == Path(name).resolve()]
    if project := config.project(name) or (by_path[0] if len(by_path) == 1 else None):
        return project
    raise unknown_project(name, [project.name for project in config.projects])


def logged_name(name: str) -> str:
    """Results stay readable after a project has left the config, and while the config is broken."""
    from autoresearchd.log.log import Log

    return name if name in Log().history().projects else find_project(config_in_force()[0], name).name


def unknown_project(name: str, known: list[str]) -> UsageError:
    near = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean {near[0]}?" if near else f"The config has: {listing(known, 20) or 'none'}."
    return UsageError(f"There is no project {one_line(name)!r}. {hint}")


def print_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value), indent=2))


def print_lines(lines: "Iterable[RenderableType]") -> None:
    from autoresearchd.views import style

    screen = style.console()
    for line in lines:
        screen.print(line)
