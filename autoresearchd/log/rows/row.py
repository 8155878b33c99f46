"""What all rows have in common."""

from datetime import UTC, datetime

from msgspec import Struct, field


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Row(Struct, kw_only=True, tag_field="type"):
    v: int = 1
    time: datetime = field(default_factory=now)
    project: str
