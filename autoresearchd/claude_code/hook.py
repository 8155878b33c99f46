"""Claude Code's SessionStart hook. It never fails or waits, and what it says goes to the user, not to the model."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import live, locks, paths, switch
from autoresearchd.claude_code import news, sessions, stdin, winners

_STARTING = "hook"  # A lock that passes to the daemon, so that of many hooks at once only one starts it.


def main(config: str | None = None) -> None:
    try:
        if stdin.is_attended():
            _run(config)
    except Exception as error:  # Whatever is wrong with us must not disturb the user's session.
        with suppress(OSError):
            print(f"autoresearchd hook: {error!r}", file=sys.stderr)


def _run(config: str | None) -> None:
    payload = stdin.parse(stdin.read())
    if payload:
        sessions.note_start(payload)
    if switch.is_off():
        return
    questions = news.questions()  # Before a new daemon replaces what the last one left.
    started = _start_daemon(_config_file(config))
    _tell(started + questions + winners.news())


def _config_file(given: str | None) -> Path:
    if given:
        return Path(given).expanduser().absolute()
    return paths.default_config()


def _start_daemon(config: Path) -> list[str]:
    """Start the daemon if there is a config and none is running. Returns what to tell the user about that."""
    with suppress(locks.Taken), locks.hold(_STARTING, patience=0) as descriptor:
        if config.exists() and not locks.is_held(locks.DAEMON):
            from autoresearchd.base import spawn  # `subprocess` is slow to load, and seldom needed.

            refusal = news.refusal(config)
            live.file(locks.DAEMON).unlink(missing_ok=True)  # A dead daemon's would pass for the new one's.
            spawn.daemon(config, holding=(descriptor,))
            return [refusal or "Starting in the background (/autoresearch status, /autoresearch stop)."]
    return []


def _tell(sentences: list[str]) -> None:
    if sentences:
        message = "autoresearchd: " + " ".join(sentences)
        print(json.dumps({"systemMessage": message}), flush=True)
