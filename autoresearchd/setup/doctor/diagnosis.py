"""What `doctor` reports."""

from typing import Any, Literal

from msgspec import Struct

Status = Literal["ok", "warning", "failure"]


class Finding(Struct):
    check: str
    status: Status
    detail: str  # Unless all is well, it holds the fix.
    values: dict[str, Any] = {}
    project: str | None = None
