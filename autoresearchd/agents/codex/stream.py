"""What Codex reports: the events of `codex exec --json`, and the running count of tokens in its session file."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from autoresearchd.config.schema import Rates

_UNREADABLE = (msgspec.DecodeError, RecursionError, UnicodeError)


class Usage(Struct):
    input_tokens: int = 0  # The cached ones included.
    cached_input_tokens: int = 0
    output_tokens: int = 0

    def cost_usd(self, rates: Rates) -> float:
        cached = min(self.cached_input_tokens, self.input_tokens)
        cached_rate = rates.input if rates.cached_input is None else rates.cached_input
        fresh = self.input_tokens - cached
        return (fresh * rates.input + cached * cached_rate + self.output_tokens * rates.output) / 1e6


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
    def __init__(self, folder: Path, on_activity: Callable[[str], None]) -> None:
        self._folder, self._on_activity = folder, on_activity
        self.session = ""
        self.completed = False
        self.usage: Usage | None = None  # It comes once, and only if the run completes.
        self.failure: str | None = None  # Events of the type `error` may be mere retries, and do not count.
        self.last_retry = ""
        self.was_answered = False
        self.last_text = ""

    def feed(self, line: str) -> None:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except _UNREADABLE:
            return
        if event.type == "thread.started" and re.fullmatch(r"[0-9a-f-]{36}", event.thread_id):
            self.session = event.thread_id
        elif event.type == "turn.completed":
            self.completed, self.usage = True, event.usage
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
            if not item.text.lstrip().startswith("{"):
                self._on_activity(item.text)
        elif item.type == "command_execution" and not is_complete:
            self._on_activity(f"Run {_without_shell(item.command)}")
        elif item.type == "file_change" and is_complete:
            for change in item.changes:
                self._on_activity(f"Edit {change.path.removeprefix(f'{self._folder}/')}")


def _without_shell(command: str) -> str:
    with suppress(ValueError):
        _shell, _flag, script = shlex.split(command)
        return script
    return command


class _Totals(Struct):
    total_token_usage: Usage | None = None


class _Payload(Struct):
    thread_token_usage: Usage | None = None  # Written as soon as a response ends.
    info: _Totals | None = None  # Written after the response's tools have run.


class _Record(Struct):
    payload: _Payload


class Meter:
    """Follows a session's file, which is the only place that counts tokens while Codex runs."""

    def __init__(self, sessions: Path) -> None:
        self._sessions = sessions
        self._file: Path | None = None
        self._offset = 0
        self._usage: Usage | None = None

    def read(self, session: str) -> Usage | None:
        if session and not self._file:
            self._file = next(self._sessions.glob(f"*/*/*/rollout-*-{session}.jsonl"), None)
        if self._file:
            with suppress(OSError), self._file.open("rb") as file:
                file.seek(self._offset)
                while (line := file.readline()).endswith(b"\n"):
                    self._offset += len(line)
                    self._note(line)
        return self._usage

    def _note(self, line: bytes) -> None:
        with suppress(*_UNREADABLE):
            payload = msgspec.json.decode(line, type=_Record).payload
            self._usage = payload.thread_token_usage or (payload.info and payload.info.total_token_usage) or self._usage
