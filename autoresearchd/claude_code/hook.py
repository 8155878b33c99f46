"""Claude Code's SessionStart hook. It never fails or waits, and what it says goes to the user, not to the model."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import live, locks, paths, switch
from autoresearchd.claude_code import news, sessions, stdin

_STARTING = "hook"  # A lock that passes to the daemon, so that of many hooks at once only one starts it.


def main(config: str | None = None) -> None:
    try:
        if stdin.is_attended() and (said := _run(config)):
            print(json.dumps({"systemMessage": "autoresearchd: " + " ".join(said)}), flush=True)
    except Exception as error:  # Whatever is wrong with us must not disturb the user's session.
        with suppress(OSError):
            print(f"autoresearchd hook: {error!r}", file=sys.stderr)


def _run(config: str | None) -> list[str]:
    if payload := stdin.parse(stdin.read()):
        sessions.note_start(payload)
    if switch.is_off():
        return []
    file = Path(config).expanduser().absolute() if config else paths.default_config()
    questions = news.questions()  # Before a new daemon replaces what the last one left.
    return [*_start(file), *questions, *news.wins()]


def _start(config: Path) -> list[str]:
    with suppress(locks.Taken), locks.hold(_STARTING, patience=0) as descriptor:
        if config.exists() and not locks.is_held(locks.DAEMON):
            from autoresearchd.base import spawn

            refusal = news.refusal(config)
            live.file(locks.DAEMON).unlink(missing_ok=True)  # A dead daemon's would pass for the new one's.
            spawn.daemon(config, holding=(descriptor,))
            return [refusal or "Starting in the background (/autoresearch status, /autoresearch stop)."]
    return []
