"""Which config a command works from, and finding a project in it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from autoresearchd.base import live, locks, paths
from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import listing, one_line

if TYPE_CHECKING:
    from autoresearchd.config.schema import Config, Project

_MOST_PROJECTS_LISTED = 20


def usual_file() -> Path:
    """Return the running daemon's file, else the default."""
    return _daemons_file() or paths.default_config()


def load_or_last_good(file: Path, load: "Callable[[Path], Config]") -> "tuple[Config, str | None]":
    """Load a config. If it is broken while the daemon runs on it, return the last good one, and the error."""
    from autoresearchd.config import snapshot

    try:
        return load(file), None
    except UsageError as error:
        if file != _daemons_file():
            raise
        last_good = snapshot.read()
        if last_good is None:
            raise
        return last_good, str(error)


def find_project(config: "Config", name: str) -> "Project":
    """Find a project by its name, or else by its folder."""
    if project := config.project(name):
        return project
    folder = Path(name).resolve()
    in_folder = [project for project in config.projects if Path(project.path).resolve() == folder]
    if len(in_folder) == 1:
        return in_folder[0]
    raise _unknown_project(name, [project.name for project in config.projects])


def _daemons_file() -> Path | None:
    daemon = live.of_holder(locks.DAEMON)
    if daemon and daemon.get("config"):
        return Path(daemon["config"])
    return None


def _unknown_project(name: str, known: list[str]) -> UsageError:
    import difflib

    problem = f"There is no project {one_line(name)!r}."
    if similar := difflib.get_close_matches(name, known, n=1):
        return UsageError(f"{problem} Did you mean {similar[0]}?")
    return UsageError(f"{problem} The config has: {listing(known, _MOST_PROJECTS_LISTED) or 'none'}.")
