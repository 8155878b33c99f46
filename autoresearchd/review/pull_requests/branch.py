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
    is_new: bool = True  # If not, an earlier run made it.
    title: str = ""
    description: str = ""  # The path of the file that has it.
    commands: list[str] = []  # To push it, and to open its pull request.

    @property
    def doubt(self) -> str | None:
        """What its own measurement says against it."""
        if self.metric is None:
            return None
        intervals = [each.interval for each in self.metric.as_suite().benchmarks if each.interval]
        if self.metric.interval and self.metric.interval[1] < 0:
            return "is worse"
        if intervals and all(low <= 0 for low, _high in intervals):
            return "shows no gain"
        return None
