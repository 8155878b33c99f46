"""pytest-benchmark."""

import re
import shlex

from msgspec import Struct

from autoresearchd.measure.suites.tool import BenchmarkTool, Result, nanoseconds


class _Stats(Struct):
    median: float


class _Benchmark(Struct):
    fullname: str
    stats: _Stats


class _Report(Struct):
    benchmarks: list[_Benchmark]


class PytestBenchmark(BenchmarkTool):
    sign = re.compile(r"^Name \(time in [nmu]?s\)\s")

    def variables(self) -> dict[str, str]:
        options = [f"--benchmark-json={self.report_path}", "--benchmark-max-time=0.1"]
        if not self.call.is_alone:  # By the wall clock, the median call would hold the other side's turn, or just not.
            options.append("--benchmark-timer=time.process_time")
        for name in self.call.unwanted:
            if not any(wanted.startswith(name) for wanted in self.call.wanted):  # pytest deselects by prefix.
                options.append(f"--deselect={name}")
        users = self.call.environment.get("PYTEST_ADDOPTS", "")
        return {"PYTEST_ADDOPTS": f"{shlex.join(options)} {users}"}

    def results(self) -> dict[str, Result]:
        benchmarks = self.report(_Report).benchmarks
        return {each.fullname: Result(nanoseconds(each.stats.median, "s")) for each in benchmarks}
