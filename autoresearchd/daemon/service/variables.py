"""The service's environment. A manager has none of the shell's variables, and its files are no place for keys."""

import os
import re
from pathlib import Path

from autoresearchd.base import environment, paths, spawn

# The variables that say where things are.
_CARRIED = (
    "PATH",
    "PYTHONPATH",
    "LANG",
    "TMUX_TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
)
_LINE = re.compile(r"""\s*(?P<name>[A-Za-z_]\w*)\s*=\s*(?P<quote>["']?)(?P<value>[^\0]*?)(?P=quote)\s*""")


def carried() -> dict[str, str]:
    """The variables of this shell that the service gets too."""
    env = spawn.daemon_environment()
    return {name: env[name] for name in _CARRIED if env.get(name)}


def users_file() -> Path:
    """Where the user may put keys for the service."""
    return paths.state_dir() / "service.env"


def from_users_file() -> dict[str, str]:
    """Read its NAME=value lines. A value may be in quotes, and any other line is passed over."""
    if not users_file().exists():
        return {}
    lines = os.fsdecode(users_file().read_bytes()).split("\n")
    return {found["name"]: found["value"] for line in lines if (found := _LINE.fullmatch(line))}


def key_warning() -> str | None:
    """A warning that names the keys which this shell has and the service would not get."""
    given = from_users_file()
    in_shell = [name for name in sorted(environment.KEYS) if os.environ.get(name)]
    missing = [name for name in in_shell if name not in given]
    if not missing:
        return None
    return (
        f"The service does not get {', '.join(missing)} from this shell. If the agent has no login, put NAME=value "
        f"lines in {paths.shorten(users_file())}, then run `autoresearchd stop` and `autoresearchd start`."
    )
