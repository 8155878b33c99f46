"""The systemd user unit that starts the daemon at login."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import paths, spawn
from autoresearchd.base.errors import Failure
from autoresearchd.daemon.service import variables
from autoresearchd.daemon.service.asking import ask

NAME = "autoresearchd.service"

_SETTING = re.compile(r"^(?P<key>\w+)=(?P<value>.*)$", re.MULTILINE)
_QUOTED_PROGRAM = re.compile(r'"([^"\\]*)"')
_PLAIN_WORD = re.compile(r"[\w-]+")
_OPTIONAL = "-"  # Before a command it lets that fail, and before a file it lets that be missing.


def file() -> Path:
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    return config_home / "systemd" / "user" / NAME


def is_possible() -> bool:
    return bool(shutil.which("systemctl"))


def render(config: Path) -> bytes:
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

    return os.fsencode(_SETTING.sub(fill_in, paths.bundled(f"systemd/{NAME}").read_text()))


def is_ours() -> bool:
    setting = _setting("EnvironmentFile")
    with_home = setting.replace("%h", str(Path.home()))  # The bundled unit may have been copied as it is.
    return _environment_file_setting() in (setting, with_home)


def runs(config: Path) -> bool:
    if not is_ours():
        return False
    start = _setting("ExecStart")
    if start.endswith(" daemon"):
        return config == paths.default_config()
    return start.endswith(" " + _argument(str(config)))


def program() -> str | None:
    found = _QUOTED_PROGRAM.match(_setting("ExecStart"))
    if not found:
        return None
    return found[1].replace("%%", "%")


def is_usable() -> bool:
    """Whether a user manager answers, and its unit of that name is this file."""
    if not is_ours():
        return False
    try:
        loaded = Path(_property("FragmentPath"))
    except Failure:
        return False
    return loaded.resolve() == file().resolve()


def enable(*, is_changed: bool) -> None:
    _systemctl("daemon-reload")
    _systemctl("enable", NAME)
    if is_changed and is_usable():
        _systemctl("try-restart", NAME)


def remove() -> None:
    has_manager = is_usable()
    if has_manager:
        stop()
    link = file().parent / "default.target.wants" / NAME  # `systemctl disable` removes only this, but needs a manager.
    link.unlink(missing_ok=True)
    file().unlink()
    if has_manager:
        _systemctl("daemon-reload")


def start() -> None:
    with suppress(Failure):
        _systemctl("reset-failed", NAME)  # Earlier failures must not count against this start.
    try:
        _systemctl("start", NAME)
    except Failure:
        raise Failure(
            "The service did not start. `journalctl --user -u autoresearchd` has the cause. "
            "If this program has moved, run `autoresearchd install`."
        ) from None


def stop() -> None:
    _systemctl("stop", NAME)


def problem() -> str | None:
    try:
        is_enabled = _property("UnitFileState") == "enabled"
        has_failed = _property("ActiveState") == "failed"
    except Failure as error:
        return f"{error}. Log in directly, not with su. Without systemd, delete {paths.shorten(file())}."
    if not is_enabled:
        return "The service is not enabled, so it does not start at login. Run `autoresearchd install`."
    if has_failed:
        return "The service has failed. See `journalctl --user -u autoresearchd`, then run `autoresearchd start`."
    return None


def _systemctl(*arguments: str) -> str:
    return ask("systemctl", "--user", *arguments)


def _property(name: str) -> str:
    """Ask systemd for a property of the unit."""
    return _systemctl("show", f"--property={name}", "--value", NAME)


def _setting(key: str) -> str:
    """The first value for a key in the installed unit. It is empty if there is no such key, or no unit."""
    if not file().is_file():
        return ""
    for setting in _SETTING.finditer(os.fsdecode(file().read_bytes())):
        if setting["key"] == key:
            return setting["value"]
    return ""


def _carried_variables() -> list[str]:
    return [_quoted(f"{name}={value}") for name, value in variables.carried().items()]


def _environment_file_setting() -> str:
    return _OPTIONAL + str(variables.users_file()).replace("%", "%%")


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
