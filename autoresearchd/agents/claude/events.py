"""The events of Claude Code's `stream-json` output, as far as we read them.

A part that is only of interest is left untyped here, so that a change in its shape cannot hide a cost or paid overage.
"""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from autoresearchd.base.text import json_object

_Part = TypeVar("_Part")


class System(Struct, tag="system"):
    """With the subtype `init`, it says how the run is set up."""

    subtype: str = ""
    model: str = ""
    version: str = msgspec.field(default="", name="claude_code_version")
    permission_mode: str = msgspec.field(default="", name="permissionMode")
    tools: list[str] = []


class Block(Struct):
    type: str = ""
    text: str = ""
    name: str = ""
    input: dict[str, Any] = {}


class _Message(Struct):
    content: list[Block] = []


class Assistant(Struct, tag="assistant"):
    message: _Message = msgspec.field(default_factory=_Message)
    error: str | None = None


class Window(Struct, rename="camel"):
    utilization: float
    resets_at: float


class Quota(Struct, rename="camel"):
    status: Any = None
    resets_at: Any = None
    rate_limit_type: Any = None
    is_using_overage: Any = None
    overage_in_use: Any = None
    unified_windows: Any = None

    @property
    def is_overage(self) -> bool:
        """Whether requests are being paid for. Claude Code has two ways to say so."""
        return bool(self.is_using_overage or self.overage_in_use)

    @property
    def windows(self) -> dict[str, Window]:
        return _readable(self.unified_windows, Window)


class RateLimit(Struct, tag="rate_limit_event"):
    rate_limit_info: Quota


class _Denial(Struct):
    tool_name: str = "a tool"


class ModelUsage(Struct):
    cost_usd: float = msgspec.field(default=0.0, name="costUSD")
    window_tokens: float | None = msgspec.field(default=None, name="contextWindow")


class Result(Struct, tag="result"):
    """The last event of a run."""

    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: list[Any] = []
    structured_output: Any = None
    total_cost_usd: float | None = None
    model_usage: Any = msgspec.field(default=None, name="modelUsage")
    permission_denials: list[_Denial] = []

    @property
    def answer(self) -> dict[str, Any]:
        """The object that the agent ended with. A model may never fill the schema, and give the object as text."""
        if isinstance(self.structured_output, dict):
            return self.structured_output
        return json_object(self.result or "")

    @property
    def models(self) -> dict[str, ModelUsage]:
        return _readable(self.model_usage, ModelUsage)

    @property
    def cost_usd(self) -> float | None:
        """The total or the sum over the models, whichever is larger, as they can differ. None if it gives neither."""
        costs = []
        if self.total_cost_usd is not None:
            costs.append(self.total_cost_usd)
        if by_model := sum(usage.cost_usd for usage in self.models.values()):
            costs.append(by_model)
        return max((cost for cost in costs if cost >= 0), default=None)


Event = System | Assistant | RateLimit | Result

_DECODER = msgspec.json.Decoder(Event)


def parse(line: str) -> Event | None:
    try:
        event: Event = _DECODER.decode(line)
    except (msgspec.DecodeError, RecursionError, UnicodeError):  # Events of other types are common.
        return None
    return event


def _readable(parts: object, kind: type[_Part]) -> dict[str, _Part]:
    """Keep those values of a JSON object that have the shape of `kind`."""
    if not isinstance(parts, dict):
        return {}
    found = {}
    for name, part in parts.items():
        try:
            found[name] = msgspec.convert(part, kind)
        except msgspec.ValidationError:
            continue
    return found
