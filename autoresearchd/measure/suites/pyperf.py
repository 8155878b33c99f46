"""pyperf, as a script's `Runner` or as `python -m pyperf`."""

import re
from statistics import median

from msgspec import Struct, field

from autoresearchd.measure.suites.tool import BenchmarkTool, Result, nanoseconds


class _Metadata(Struct):
    name: str = ""
    unit: str = ""


class _Run(Struct):
    values: list[float] = []  # A run that calibrates has none.


class _Benchmark(Struct):
    runs: list[_Run]
    metadata: _Metadata = field(default_factory=_Metadata)


class _Report(Struct):
    benchmarks: list[_Benchmark]
    metadata: _Metadata = field(default_factory=_Metadata)  # What all benchmarks have in common.


class Pyperf(BenchmarkTool):
    sign = re.compile(r"Mean \+- std dev: [0-9.]+ \w+ \+- ")

    def flags(self) -> list[str]:
        flags = ["--output", self.report_path]
        if not self.has_flag("--rigorous", "-p", "-n"):
            flags += self.unless_given({"--processes": "1", "--values": "5", "--min-time": "0.02"})
        return flags

    def arguments(self) -> list[str]:
        is_python = self.calls(r"python[0-9.]*|pypy3?|pyperf|.*\.py")
        if is_python and "--" not in self.call.words:
            return self.flags()
        return []

    def results(self) -> dict[str, Result]:
        report = self.report(_Report)
        results = {}
        for benchmark in report.benchmarks:
            values: list[float] = []
            for run in benchmark.runs:
                values += run.values
            name = benchmark.metadata.name or report.metadata.name
            unit = benchmark.metadata.unit or report.metadata.unit or "second"
            if values:
                results[name] = Result(nanoseconds(median(values), unit))
        return results
