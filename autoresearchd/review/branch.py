"""What `finalize` makes."""

from msgspec import Struct

from autoresearchd.log import rows


class Branch(Struct):
    name: str
    base: str
    commit: str
    experiments: list[int]
    files: list[str]
    metric: rows.Measurement | None = None
