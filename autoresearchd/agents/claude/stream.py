"""Claude Code's `stream-json` output. Only structured events count: text that merely mentions a limit is text."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from autoresearchd.base.text import json_object
from autoresearchd.claude_code import subscription
from autoresearchd.friction.model import Action

_MOST_ACTIONS = 10
_OVERAGE_PAUSE_SECONDS = 3600  # If Claude Code does not say when the plan resets.
_SUBJECT_KEYS = ("file_path", "command", "pattern", "query", "skill")  # The arguments that say what a tool is used on.


class _Block(Struct):
    type: str = ""
    text: str = ""
    name: str = ""
    input: dict[str, Any] = {}


class _Message(Struct):
    content: list[_Block] = []


class _Assistant(Struct, tag="assistant"):
    message: _Message = msgspec.field(default_factory=_Message)
    error: str | None = None


class _Denial(Struct):
    tool_name: str = "a tool"


class _Window(Struct, rename="camel"):
    utilization: float | None = None
    resets_at: float | None = None


class _Quota(Struct, rename="camel"):
    status: str = ""
    resets_at: float | None = None
    is_using_overage: bool | None = None
    unified_windows: dict[str, _Window | None] | None = None


class _RateLimit(Struct, tag="rate_limit_event"):
    rate_limit_info: _Quota


class Result(Struct, tag="result"):
    """The last event of a run."""

    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: list[Any] = []
    structured_output: Any = None
    total_cost_usd: float | None = None
    permission_denials: list[_Denial] = []

    @property
    def answer(self) -> dict[str, Any]:
        """The object that the agent ended with. A model may never fill the schema, and give the object as text."""
        if isinstance(self.structured_output, dict):
            return self.structured_output
        return json_object(self.result or "")


_DECODER = msgspec.json.Decoder(_Assistant | _RateLimit | Result)


class Stream:
    """Follows the events of one run, and passes on its activity and its cost as they come."""

    def __init__(self, folder: Path, on_activity: Callable[[str], None], on_cost: Callable[[float], None]) -> None:
        self._folder = folder
        self._on_activity = on_activity
        self._on_cost = on_cost
        self.result: Result | None = None
        self.error: str | None = None  # The name of the API error that the last message stands for.
        self.last_text = ""
        self.actions: list[Action] = []  # The first few.
        self.overage = False  # The plan is used up, and requests are being paid for.

    def feed(self, line: str) -> None:
        try:
            event = _DECODER.decode(line)
        except (msgspec.DecodeError, RecursionError, UnicodeError):  # Events of other types are common.
            return
        if isinstance(event, Result):
            self._on_result(event)
        elif isinstance(event, _RateLimit):
            self._on_quota(event.rate_limit_info)
        else:
            self._on_message(event)

    def _on_result(self, result: Result) -> None:
        self.result = result
        if result.total_cost_usd is not None and result.total_cost_usd >= 0:
            self._on_cost(result.total_cost_usd)

    def _on_quota(self, quota: _Quota) -> None:
        """Tell the gate how much of the plan is left. It must know at once, so that no other project starts."""
        windows = quota.unified_windows or {}
        for name, window in windows.items():
            if window and window.utilization is not None:
                subscription.note_window(name, 100 * window.utilization, window.resets_at)
        if quota.status == "rejected" and quota.resets_at:  # With no reset, the server is merely busy.
            subscription.note_limit(quota.resets_at, overage=bool(quota.is_using_overage))
        if quota.is_using_overage:
            self.overage = True
            if subscription.limit() is None:
                subscription.note_limit(time.time() + _OVERAGE_PAUSE_SECONDS, overage=True)

    def _on_message(self, event: _Assistant) -> None:
        self.error = event.error
        for block in event.message.content:
            if block.type == "text":
                self.last_text = block.text
                self._on_activity(block.text)
            elif block.type == "tool_use" and block.name != "StructuredOutput":
                activity = f"{block.name} {_subject(block)}"
                self._on_activity(activity.replace(f"{self._folder}/", ""))
                if len(self.actions) < _MOST_ACTIONS:
                    self.actions.append(Action(block.name, _subject(block)))


def _subject(tool_use: _Block) -> str:
    for key in _SUBJECT_KEYS:
        if key in tool_use.input:
            return str(tool_use.input[key])
    return ""
