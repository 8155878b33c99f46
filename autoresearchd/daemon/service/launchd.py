"""The launchd agent that starts the daemon at login.

To load it is to start it, and launchd loads it at each login. So `start` loads it, and `stop` unloads it.
"""

import os
import plistlib
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from autoresearchd.base import locks, paths, spawn
from autoresearchd.base.errors import Failure
from autoresearchd.daemon.service import variables
from autoresearchd.daemon.service.asking import ask

_LABEL = "local.autoresearchd"
_DOMAIN = f"gui/{os.getuid()}"  # It exists while the user is logged in at the screen.
_TARGET = f"{_DOMAIN}/{_LABEL}"

_SECONDS_TO_START = 30  # launchd starts a job at most once in 10 seconds.
_SECONDS_TO_END = 90

_DISABLED = re.compile(rf'"{re.escape(_LABEL)}" => (?:disabled|true)')
_ALLOW_IT = "Run `autoresearchd install`, and allow it under Login Items in System Settings."


def file() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"


def render(config: Path) -> bytes:
    job = {
        "Label": _LABEL,
        "ProgramArguments": spawn.own_command(*_daemon_arguments(config)),
        "EnvironmentVariables": variables.carried(),
        "WorkingDirectory": "/",
        "StandardOutPath": str(paths.daemon_output()),
        "StandardErrorPath": str(paths.daemon_output()),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": _SECONDS_TO_END,
        "AbandonProcessGroup": True,  # The daemon ends its own work.
        "ProcessType": "Interactive",  # Any other kind is throttled, and its benchmarks with it.
    }
    try:
        return plistlib.dumps(job)
    except ValueError:
        raise Failure(
            "launchd cannot be given a path or a variable that has a control character or is not UTF-8. "
            "Look at PATH and the config's path, or install with `--no-service`."
        ) from None


def is_possible() -> bool:
    return bool(shutil.which("launchctl"))


def is_ours() -> bool:
    return _installed().get("StandardErrorPath") == str(paths.daemon_output())


def runs(config: Path) -> bool:
    wanted = _daemon_arguments(config)
    return is_ours() and _installed_command()[-len(wanted) :] == wanted


def program() -> str | None:
    return next(iter(_installed_command()), None)


def is_usable() -> bool:
    return is_ours() and _exists(_DOMAIN)


def enable(*, is_changed: bool) -> None:
    paths.ensure(paths.state_dir())  # For its output.
    ask("launchctl", "enable", _TARGET)
    if is_changed and _exists(_TARGET):  # launchd reads the file only when it loads it.
        stop()
        _load()


def remove() -> None:
    stop()
    file().unlink()


def start() -> None:
    try:
        if _exists(_TARGET):
            ask("launchctl", "kickstart", _TARGET)
        else:
            _load()
    except Failure as error:
        raise Failure(f"The service did not start: {error}. {_ALLOW_IT}") from None
    if not locks.wait_until(lambda: locks.is_held(locks.DAEMON), _SECONDS_TO_START):
        raise Failure(
            f"The service did not start. {paths.shorten(paths.daemon_output())} may have the cause. "
            "If this program has moved, run `autoresearchd install`."
        )


def stop() -> None:
    if not _exists(_TARGET):
        return
    with suppress(Failure):  # It may report an error merely because the daemon is still ending.
        ask("launchctl", "bootout", _TARGET)
    if not locks.wait_until(lambda: not _exists(_TARGET), _SECONDS_TO_END):
        raise Failure(f"launchd has not ended the service. Run `launchctl bootout {_TARGET}`, and try again.")


def problem() -> str | None:
    try:
        if _DISABLED.search(ask("launchctl", "print-disabled", _DOMAIN)):
            return f"The service is disabled, so it does not start at login. {_ALLOW_IT}"
        has_failed = _has_failed()
    except Failure as error:
        return f"{error}. Log in at the Mac's own screen. To do without the service, delete {paths.shorten(file())}."
    if has_failed:
        return f"The service has failed. See {paths.shorten(paths.daemon_output())}, then run `autoresearchd start`."
    return None


def _daemon_arguments(config: Path) -> list[str]:
    return ["daemon", "--launchd", "--config", str(config)]


def _load() -> None:
    ask("launchctl", "bootstrap", _DOMAIN, str(file()))


def _exists(target: str) -> bool:
    """Only the exit code counts. Apple says that the text of `print` may change at any time."""
    try:
        ask("launchctl", "print", target)
    except Failure:
        return False
    return True


def _has_failed() -> bool:
    """`list` gives each job's pid, its last exit code and its label."""
    for line in ask("launchctl", "list").splitlines():
        match line.split():
            case ["-", code, label] if label == _LABEL:
                return code != "0"
    return False


def _installed_command() -> list[str]:
    words = _installed().get("ProgramArguments")
    if not isinstance(words, list):
        return []
    return [str(word) for word in words]


def _installed() -> dict[str, Any]:
    """The job that the file describes. It is empty if the file is missing or damaged."""
    with suppress(OSError, ValueError, ExpatError):
        job = plistlib.loads(file().read_bytes())
        if isinstance(job, dict):
            return job
    return {}
