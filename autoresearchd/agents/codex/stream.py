"""The events of `codex exec --json`."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct, field

from autoresearchd.agents.lingering import Lingering
from autoresearchd.agents.prices import Usage

_SESSION_ID = re.compile(r"[0-9a-f-]{36}")


class _Change(Struct):
    path: str = ""


class _Item(Struct):
    type: str = ""
    text: str = ""
    command: str = ""
    changes: list[_Change] = []


class _Error(Struct):
    message: str = ""


class _Event(Struct):
    type: str
    thread_id: str = ""
    message: str = ""
    item: _Item = field(default_factory=_Item)
    usage: Usage | None = None
    error: _Error = field(default_factory=_Error)


class Stream:
    """Follows the events of one run, and passes on its activity as it comes."""

    def __init__(self, folder: Path, on_activity: Callable[[str], None], on_session: Callable[[str], None]) -> None:
        self._folder = folder
        self._on_activity = on_activity
        self._on_session = on_session
        self.session = ""
        self.completed = False
        self.usage: Usage | None = None  # It comes once, and only if the run completes.
        self.failure: str | None = None  # Events of the type `error` may be mere retries, and do not count.
        self.last_retry = ""
        self.was_answered = False  # The model has replied at least once.
        self.last_text = ""
        self.lingering = Lingering()

    def feed(self, line: str) -> None:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            return
        if event.type == "thread.started" and _SESSION_ID.fullmatch(event.thread_id):
            self.session = event.thread_id
            self._on_session(self.session)
        elif event.type == "turn.completed":
            self.completed = True
            self.usage = event.usage
            self.lingering.begin()
        elif event.type == "turn.failed":
            self.failure = event.error.message
        elif event.type == "error":
            self.last_retry = event.message
        elif event.type.startswith("item.") and event.item.type != "error":
            self.was_answered = True
            self._show(event.item, is_complete=event.type == "item.completed")

    def _show(self, item: _Item, *, is_complete: bool) -> None:
        if item.type == "agent_message":
            self.last_text = item.text
            is_answer = item.text.lstrip().startswith("{")
            if not is_answer:
                self._on_activity(item.text)
        elif item.type == "command_execution" and not is_complete:
            self._on_activity(f"Run {_without_shell(item.command)}")
        elif item.type == "file_change" and is_complete:
            for change in item.changes:
                path = change.path.removeprefix(f"{self._folder}/")
                self._on_activity(f"Edit {path}")


def _without_shell(command: str) -> str:
    """Take the script out of a command such as `/bin/sh -c 'make test'`."""
    try:
        _shell, _flag, script = shlex.split(command)
    except ValueError:
        return command
    return script
