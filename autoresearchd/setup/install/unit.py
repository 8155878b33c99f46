"""The systemd user unit: its text, and asking systemd about it."""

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
_CARRIED = ("PATH", "PYTHONPATH", "LANG", "TMUX_TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_CARRIED_FOR_AGENTS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
_PATIENCE = 120


def file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "systemd" / "user" / NAME


def environment_file() -> Path:
    """Where the user may put keys for the service."""
    return paths.state_dir() / "service.env"


def is_possible() -> bool:
    return bool(shutil.which("systemctl"))


def render(config: Path) -> str:
    """The bundled unit, with this machine's program, config and environment."""
    env = spawn.daemon_environment()
    carried = [f"{name}={env[name]}" for name in (*_CARRIED, *_CARRIED_FOR_AGENTS) if env.get(name)]
    lines = {
        "ExecStart": _command("daemon", "--config", str(config)),
        "ExecStopPost": "-" + _command("clear-away"),
        "Environment": "\nEnvironment=".join(map(_quoted, carried)),
        "EnvironmentFile": _environment_file_setting(),
    }
    text = paths.bundled(f"systemd/{NAME}").read_text()
    return re.sub(r"(?m)^(\w+)=(.*)$", lambda line: f"{line[1]}={lines.get(line[1], line[2])}", text)


def is_ours() -> bool:
    """A user has one unit, but may have several Claude folders."""
    setting = _setting("EnvironmentFile")
    return _environment_file_setting() in (setting, setting.replace("%h", str(Path.home())))


def runs(config: Path) -> bool:
    start = _setting("ExecStart")
    is_default = start.endswith(" daemon") and config == paths.default_config()
    return is_ours() and (is_default or start.endswith(" " + _argument(str(config))))


def missing_program() -> str | None:
    program = re.match(r'"([^"\\]*)"', _setting("ExecStart"))
    path = program and program[1].replace("%%", "%")
    return path if path and not os.access(path, os.X_OK) else None


def key_warning() -> str | None:
    given = environment_file().read_bytes() if environment_file().exists() else b""
    if names := sorted(name for name in environment.KEYS if os.environ.get(name) and name.encode() not in given):
        return (
            f"The service does not get {', '.join(names)} from this shell. If the agent has no login, put NAME=value "
            f"lines in {paths.shorten(environment_file())} and run `systemctl --user restart autoresearchd`."
        )
    return None


def shown(name: str) -> str:
    """A property of the unit, as systemd has it."""
    return systemctl("show", f"--property={name}", "--value", NAME)


def is_loaded() -> bool:
    """Whether a user manager answers, and its unit of that name is this file."""
    try:
        return is_ours() and Path(shown("FragmentPath")).resolve() == file().resolve()
    except Failure:
        return False


def systemctl(*arguments: str) -> str:
    command = ["systemctl", "--user", *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_PATIENCE, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"`{' '.join(command)}` failed: {error}") from None
    if done.returncode:
        raise Failure(f"`{' '.join(command)}` failed: {one_line(done.stderr, 400).rstrip('.')}")
    return done.stdout.strip()


def _setting(key: str) -> str:
    text = os.fsdecode(file().read_bytes()) if file().is_file() else ""
    return found[1] if (found := re.search(rf"(?m)^{key}=(.*)$", text)) else ""


def _environment_file_setting() -> str:
    return "-" + str(environment_file()).replace("%", "%%")


def _command(*arguments: str) -> str:
    program, *rest = spawn.own_command(*arguments)
    return " ".join([_quoted(program), *(word if re.fullmatch(r"[\w-]+", word) else _argument(word) for word in rest)])


def _argument(word: str) -> str:
    return _quoted(word).replace("$", "$$")


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
