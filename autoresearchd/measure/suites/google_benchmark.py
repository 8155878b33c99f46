"""Google Benchmark, which takes each of its flags from a variable too."""

import re
from collections import defaultdict
from statistics import median

from msgspec import Struct

from autoresearchd.measure.scanner import MetricError
from autoresearchd.measure.suites.tool import BenchmarkTool, Call, Result, any_of, nanoseconds

_START = re.compile(r"^Run on \([0-9]+ X [0-9.]+ MHz CPU")


class _Row(Struct):
    name: str
    run_type: str = "iteration"
    real_time: float = 0
    time_unit: str = "ns"
    error_occurred: bool = False
    skipped: bool = False
    max_bytes_used: float | None = None


class _Report(Struct):
    benchmarks: list[_Row]


class GoogleBenchmark(BenchmarkTool):
    sign = _START

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._programs = 0

    def variables(self) -> dict[str, str]:
        variables = {
            "BENCHMARK_OUT": self.report_path,
            "BENCHMARK_OUT_FORMAT": "json",
            "BENCHMARK_MIN_TIME": self.call.environment.get("BENCHMARK_MIN_TIME", "0.1"),
        }
        if self.call.wanted:
            variables["BENCHMARK_FILTER"] = f"^{any_of(self.call.wanted)}$"
        return variables

    def feed(self, line: str) -> None:
        if _START.match(line):
            self._programs += 1

    def results(self) -> dict[str, Result]:
        if self._programs > 1:  # Each has overwritten the report of the one before.
            raise MetricError("one command runs several programs; list each under `benchmarks` instead")
        repeats: dict[str, list[_Row]] = defaultdict(list)
        for row in self.report(_Report).benchmarks:
            if row.run_type == "iteration" and not (row.error_occurred or row.skipped):
                repeats[row.name].append(row)
        return {name: _result(rows) for name, rows in repeats.items()}


def _result(rows: list[_Row]) -> Result:
    time = median(nanoseconds(row.real_time, row.time_unit) for row in rows)
    return Result(time, memory=rows[0].max_bytes_used)
