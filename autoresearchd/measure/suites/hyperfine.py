"""hyperfine. Each command that it times is a benchmark."""

import re

from msgspec import Struct

from autoresearchd.measure.scanner import MetricError
from autoresearchd.measure.suites.tool import BenchmarkTool, Result, nanoseconds, numbered


class _Statistics(Struct):
    median: float
    unit: str = "second"


class _Summary(Struct):
    time_wall_clock: _Statistics


class _Command(Struct):
    command: str
    median: float = 0  # In seconds, in version 1.
    memory_usage_byte: list[float] = []  # In its last releases.
    summary: _Summary | None = None  # In version 2.


class _Report(Struct):
    results: list[_Command]


class Hyperfine(BenchmarkTool):
    sign = re.compile(r"^\s+Time \((mean ± σ|abs ≡)\):")

    def flags(self) -> list[str]:
        return ["--export-json", self.report_path]

    def arguments(self) -> list[str]:
        """Ask for a report and few runs.

        hyperfine refuses a flag that is given twice, so the runs are set only where the user's flags show.
        """
        if not self.calls("hyperfine") or self.has_flag("--"):
            return []
        if self.has_flag("--export-json"):
            raise MetricError("hyperfine writes only one JSON report; take `--export-json` out of the command")
        if self.has_flag("-r", "--runs", "-m", "--min-runs", "-M", "--max-runs"):
            return self.flags()
        return [*self.flags(), "--runs", "5"]

    def results(self) -> dict[str, Result]:
        return numbered((self._name(each), _result(each)) for each in self.report(_Report).results)

    def _name(self, timed: _Command) -> str:
        return timed.command.replace(str(self.call.folder), ".")


def _result(timed: _Command) -> Result:
    if timed.summary:
        wall = timed.summary.time_wall_clock
        return Result(nanoseconds(wall.median, wall.unit))
    return Result(nanoseconds(timed.median, "s"), memory=max(timed.memory_usage_byte, default=None))
