"""What `doctor` reports."""

from enum import StrEnum
from typing import Any

from msgspec import Struct


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILURE = "failure"


class Diagnosis(Struct):
    """The result of one check, of the machine or of a project."""

    check: str
    status: Level
    detail: str  # Unless all is well, it holds the fix.
    values: dict[str, Any] = {}
    project: str | None = None
