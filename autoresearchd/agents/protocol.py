"""What the loop asks of an agent, and what it gets back."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from autoresearchd.workspace.checkout import Checkout
from autoresearchd.workspace.workspace import Workspace

Role = Literal["edit", "rework", "critic"]

# finished, limit (of time, turns or money): the edits are judged.
# failed: backed off from, then blocked. rate_limited: waited out. blocked: needs a person at once.
Ending = Literal["finished", "limit", "failed", "rate_limited", "blocked"]

REPORT_FIELDS = ("description", "hypothesis", "learned", "next", "question")


@dataclass(frozen=True)
class Task:
    role: Role
    prompt: str
    workspace: Workspace
    checkout: Checkout
    number: int
    budget_usd: float
    on_activity: Callable[[str], None]
    on_cost: Callable[[float], None]  # Never called if the cost stays unknown, and then the whole cap is charged.
    wiki: Path | None = None
    research: bool = False  # It may search the web.
    tried: Collection[str] = ()  # The settings that a sweep has measured.


@dataclass(frozen=True)
class Reply:
    ending: Ending
    answer: dict[str, Any] = field(default_factory=dict)
    message: str = ""  # Why it did not finish, with the next step if there is one.
    denied: list[str] = field(default_factory=list)
    output: str = ""
    settings: list[str] = field(default_factory=list)  # A sweep's, before and after.


class Agent(Protocol):
    def check(self, workspace: Workspace) -> None:
        """Raise Blocked if a run is sure to fail. Spends nothing."""

    def run(self, task: Task) -> Reply: ...


def answer_schema(role: Role) -> dict[str, Any]:
    """The JSON Schema of the answer that a role ends with."""
    report = dict.fromkeys((*REPORT_FIELDS, "revisits"), "string")
    types = {"block": "boolean", "why": "string"} if role == "critic" else report
    required = list(types) if role == "critic" else ["description"]
    return {
        "type": "object",
        "properties": {name: {"type": kind} for name, kind in types.items()},
        "required": required,
    }


def json_object(text: str) -> dict[str, Any]:
    """The object that `text` holds, or an empty one."""
    try:
        # Unlike msgspec, this reads a raw tab or half a surrogate pair, and so the cost that stands beside it.
        value = json.loads(text.strip().removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
