"""What the MCP server and an experiment's holder say to each other, in lines of JSON."""

import signal
from enum import StrEnum
from typing import Any

from msgspec import Struct

CANCEL = signal.SIGINT  # Ends a preview, and nothing else. It is one that `signals.deferred` holds back.


class Step(StrEnum):
    PREVIEW = "preview"
    SUBMIT = "submit"
    GIVE_UP = "give_up"


class Request(Struct):
    """From the server."""

    action: Step
    report: dict[str, str | int | None] = {}


class Message(Struct, omit_defaults=True):
    """From the holder: progress, or the one answer that each request gets. Starting it is the first request."""

    progress: str = ""
    result: dict[str, Any] = {}
    error: str = ""
    is_last: bool = False
