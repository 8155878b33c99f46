"""`vitest bench`. The length of a run can only be set in the benchmark's own code."""

import re

from msgspec import Struct

from autoresearchd.measure.suites.tool import BenchmarkTool, Result, any_of, nanoseconds, numbered, unnumbered

_LEVEL = " > "


class _Benchmark(Struct):
    name: str
    median: float | None = None  # Older releases have none.
    p75: float | None = None  # None if the benchmark threw.


class _Group(Struct, rename="camel"):
    full_name: str  # It begins with the file's relative path.
    benchmarks: list[_Benchmark]


class _File(Struct):
    groups: list[_Group]


class _Report(Struct):
    files: list[_File]


class Vitest(BenchmarkTool):
    sign = re.compile(r"^\s+name\s+hz\s+min\s+max\s+mean\s+p75\s")

    def flags(self) -> list[str]:
        return ["--outputJson", self.report_path]

    def arguments(self) -> list[str]:
        if not self.calls("vitest"):
            return []
        arguments = self.flags()
        if self.call.wanted and not self.has_flag("-t", "--testNamePattern"):
            own_names = [unnumbered(name).rpartition(_LEVEL)[2] for name in self.call.wanted]
            arguments += ["-t", f"{any_of(own_names)}$"]
        return arguments

    def results(self) -> dict[str, Result]:
        results = []
        for file in self.report(_Report).files:
            for group in file.groups:
                results += _results_of(group)
        return numbered(results)


def _results_of(group: _Group) -> list[tuple[str, Result]]:
    results = []
    for benchmark in group.benchmarks:
        if milliseconds := benchmark.median or benchmark.p75:
            results.append((group.full_name + _LEVEL + benchmark.name, Result(nanoseconds(milliseconds, "ms"))))
    return results
