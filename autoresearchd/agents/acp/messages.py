"""What a worker and its bridge tell each other: an `Order` on stdin, then lines of JSON on stdout."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from autoresearchd.config.schema import Rates


class Limits(Struct, kw_only=True):
    """What is granted if the agent asks for permission."""

    writable: list[str] = []
    may_fetch: bool = False


class Order(Struct, kw_only=True):
    argv: list[str]
    env: dict[str, str]
    folder: str
    limits: Limits
    model: str | None
    rates: Rates | None
    prompt: str | None = None  # With none, a session is opened and nothing is asked.
    needs_answer: bool = False
    budget_usd: float = 0.0
    session: str = ""  # To take up.
    reported_usd: float = 0.0  # The agent's total for that session so far.


class Stop(StrEnum):
    """Why the bridge stopped."""

    FINISHED = "finished"
    CAP = "cap"
    INTERRUPTED = "interrupted"
    OWN_LIMIT = "own_limit"  # The agent's, of tokens or requests.
    REFUSAL = "refusal"  # The model's.
    ERROR = "error"  # The agent answered with one.
    UNFIT = "unfit"  # The agent cannot do what the config asks.
    SILENT = "silent"  # It never answered the greeting.
    EXITED = "exited"


class Activity(Struct, tag=True):
    text: str


class Outcome(Struct, tag=True, kw_only=True):
    stop: Stop
    code: int = 0  # Of the error, or of the exit.
    detail: str = ""
    program: str = ""  # Its name and version.
    model: str = ""
    session: str = ""  # Empty if it cannot be taken up.
    was_answered: bool = False  # The model has replied at least once.
    cost_usd: float | None = None
    reported_usd: float = 0.0
    warning: str = ""
    answer: dict[str, Any] = {}
    last_text: str = ""
    denied: list[str] = []
