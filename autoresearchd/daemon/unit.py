"""The systemd user unit that starts the daemon at login."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from autoresearchd.base import environment, paths, spawn
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line

NAME = "autoresearchd.service"

# The variables that say where things are. The manager has none of the shell's, and a unit is no place for keys.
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
_PATIENCE = 120
_LONGEST_ERROR = 400

_SETTING = re.compile(r"^(?P<key>\w+)=(?P<value>.*)$", re.MULTILINE)
_QUOTED_PROGRAM = re.compile(r'"([^"\\]*)"')
_PLAIN_WORD = re.compile(r"[\w-]+")
_OPTIONAL = "-"  # Before a command it lets that fail, and before a file it lets that be missing.


def file() -> Path:
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    return config_home / "systemd" / "user" / NAME


def environment_file() -> Path:
    """Where the user may put keys for the service."""
    return paths.state_dir() / "service.env"


def is_possible() -> bool:
    return bool(shutil.which("systemctl"))


def render(config: Path) -> str:
    """The bundled unit, with this machine's program, config and environment."""
    values = {
        "ExecStart": _command("daemon", "--config", str(config)),
        "ExecStopPost": _OPTIONAL + _command("clear-away"),
        "Environment": "\nEnvironment=".join(_carried_variables()),  # One line for each.
        "EnvironmentFile": _environment_file_setting(),
    }

    def fill_in(setting: re.Match[str]) -> str:
        key = setting["key"]
        return f"{key}={values.get(key, setting['value'])}"

    return _SETTING.sub(fill_in, paths.bundled(f"systemd/{NAME}").read_text())


def is_ours() -> bool:
    """Whether the installed unit is for this Claude folder. A user has one unit, but may have several such folders."""
    setting = _setting("EnvironmentFile")
    with_home = setting.replace("%h", str(Path.home()))  # The bundled unit may have been copied as it is.
    return _environment_file_setting() in (setting, with_home)


def runs(config: Path) -> bool:
    """Whether the installed unit is ours, and starts the daemon with this config."""
    if not is_ours():
        return False
    start = _setting("ExecStart")
    if start.endswith(" daemon"):
        return config == paths.default_config()
    return start.endswith(" " + _argument(str(config)))


def missing_program() -> str | None:
    """The program that the installed unit starts, if that can no longer be run."""
    found = _QUOTED_PROGRAM.match(_setting("ExecStart"))
    if not found:
        return None
    program = found[1].replace("%%", "%")
    if not program or os.access(program, os.X_OK):
        return None
    return program


def key_warning() -> str | None:
    """A warning that names the keys which this shell has and the service would not get."""
    given = b""
    if environment_file().exists():
        given = environment_file().read_bytes()
    in_shell = [name for name in sorted(environment.KEYS) if os.environ.get(name)]
    missing = [name for name in in_shell if name.encode() not in given]
    if not missing:
        return None
    return (
        f"The service does not get {', '.join(missing)} from this shell. If the agent has no login, put NAME=value "
        f"lines in {paths.shorten(environment_file())} and run `systemctl --user restart autoresearchd`."
    )


def is_loaded() -> bool:
    """Whether a user manager answers, and its unit of that name is this file."""
    if not is_ours():
        return False
    try:
        loaded = Path(_property("FragmentPath"))
    except Failure:
        return False
    return loaded.resolve() == file().resolve()


def is_enabled() -> bool:
    return _property("UnitFileState") == "enabled"


def has_failed() -> bool:
    return _property("ActiveState") == "failed"


def disable() -> None:
    """Remove the link that starts the unit at login. `systemctl disable` does no more, but needs a manager."""
    link = file().parent / "default.target.wants" / NAME
    link.unlink(missing_ok=True)


def systemctl(*arguments: str) -> str:
    """Run `systemctl --user`, and return what it prints. Raises Failure if it fails."""
    command = ["systemctl", "--user", *arguments]
    failed = f"`{' '.join(command)}` failed"
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_PATIENCE, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{failed}: {error}") from None
    if done.returncode:
        cause = one_line(done.stderr, _LONGEST_ERROR).rstrip(".")
        raise Failure(f"{failed}: {cause}")
    return done.stdout.strip()


def _property(name: str) -> str:
    """Ask systemd for a property of the unit."""
    return systemctl("show", f"--property={name}", "--value", NAME)


def _setting(key: str) -> str:
    """The first value for a key in the installed unit. It is empty if there is no such key, or no unit."""
    if not file().is_file():
        return ""
    for setting in _SETTING.finditer(os.fsdecode(file().read_bytes())):
        if setting["key"] == key:
            return setting["value"]
    return ""


def _carried_variables() -> list[str]:
    env = spawn.daemon_environment()
    return [_quoted(f"{name}={env[name]}") for name in _CARRIED if env.get(name)]


def _environment_file_setting() -> str:
    return _OPTIONAL + str(environment_file()).replace("%", "%%")


def _command(*arguments: str) -> str:
    """A command that runs this program, as a unit spells it."""
    program, *rest = spawn.own_command(*arguments)
    words = [_quoted(program)]
    for word in rest:
        if _PLAIN_WORD.fullmatch(word):
            words.append(word)
        else:
            words.append(_argument(word))
    return " ".join(words)


def _argument(word: str) -> str:
    """Quote an argument of a command. Only there would systemd expand a `$`."""
    return _quoted(word).replace("$", "$$")


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
