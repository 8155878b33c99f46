"""Claude Code's `stream-json` output. Only structured events count: text that merely mentions a limit is text."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from autoresearchd.base.text import json_object
from autoresearchd.claude_code import subscription

_OVERAGE_PAUSE = 3600  # If Claude Code does not say when the plan resets.
_SUBJECTS = ("file_path", "command", "pattern", "query")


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
    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: list[Any] = []
    structured_output: Any = None
    total_cost_usd: float | None = None
    permission_denials: list[_Denial] = []

    @property
    def answer(self) -> dict[str, Any]:
        """A model may never fill the schema, and end with the same object as text."""
        return self.structured_output if isinstance(self.structured_output, dict) else json_object(self.result or "")


_decode = msgspec.json.Decoder(_Assistant | _RateLimit | Result).decode


class Stream:
    def __init__(self, folder: Path, on_activity: Callable[[str], None], on_cost: Callable[[float], None]) -> None:
        self._folder, self._on_activity, self._on_cost = folder, on_activity, on_cost
        self.result: Result | None = None
        self.error: str | None = None  # The name of the API error that the last message stands for.
        self.last_text = ""
        self.overage = False

    def feed(self, line: str) -> None:
        try:
            event = _decode(line)
        except (msgspec.DecodeError, RecursionError, UnicodeError):  # Events of other types are common.
            return
        if isinstance(event, Result):
            self.result = event
            if event.total_cost_usd is not None and event.total_cost_usd >= 0:
                self._on_cost(event.total_cost_usd)
        elif isinstance(event, _RateLimit):
            self._note(event.rate_limit_info)
        else:
            self.error = event.error
            for block in event.message.content:
                self._show(block)

    def _note(self, quota: _Quota) -> None:
        """Tell the gate at once, so that no other project starts meanwhile."""
        for name, window in (quota.unified_windows or {}).items():
            if window and window.utilization is not None:
                subscription.note_window(name, 100 * window.utilization, window.resets_at)
        if quota.status == "rejected" and quota.resets_at:  # With no reset, the server is merely busy.
            subscription.note_limit(quota.resets_at, overage=bool(quota.is_using_overage))
        if quota.is_using_overage:
            self.overage = True
            if subscription.limit() is None:
                subscription.note_limit(time.time() + _OVERAGE_PAUSE, overage=True)

    def _show(self, block: _Block) -> None:
        if block.type == "text":
            self.last_text = block.text
            self._on_activity(block.text)
        elif block.type == "tool_use" and block.name != "StructuredOutput":
            subject = next((block.input[key] for key in _SUBJECTS if key in block.input), "")
            self._on_activity(f"{block.name} {subject}".replace(f"{self._folder}/", ""))
