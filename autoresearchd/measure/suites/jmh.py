"""JMH. A throughput is turned into the time of one operation, so that lower is better in every mode."""

import re
from statistics import median

from msgspec import Struct

from autoresearchd.measure.suites.tool import BenchmarkTool, Result, nanoseconds, numbered

_SHORT_RUN = {"-f": "1", "-wi": "3", "-w": "200ms", "-i": "3", "-r": "200ms"}
_ALLOCATED = "gc.alloc.rate.norm"  # With `-prof gc`. Older releases put a dot before it.


class _Metric(Struct, rename="camel"):
    score: float | str  # JMH writes NaN as a string.
    score_unit: str
    raw_data: list[list[float | str]] = []  # For each fork, the iterations. The `sample` mode has none.


class _Benchmark(Struct, rename="camel"):
    benchmark: str
    primary_metric: _Metric
    params: dict[str, str] = {}
    secondary_metrics: dict[str, _Metric] = {}


class Jmh(BenchmarkTool):
    sign = re.compile(r"^# JMH version: ")

    def flags(self) -> list[str]:
        return [*self.unless_given({"-rf": "json", **_SHORT_RUN}), "-rff", self.report_path]

    def arguments(self) -> list[str]:
        if self.calls("java"):
            return self.flags()
        return []

    def results(self) -> dict[str, Result]:
        return numbered((_name(each), _result(each)) for each in self.report(list[_Benchmark]))


def _name(benchmark: _Benchmark) -> str:
    settings = [f"{name}={value}" for name, value in sorted(benchmark.params.items())]
    return "/".join([benchmark.benchmark, *settings])


def _result(benchmark: _Benchmark) -> Result:
    memory = None
    for name, metric in benchmark.secondary_metrics.items():
        if name.endswith(_ALLOCATED):
            memory = float(metric.score)
    return Result(_time_of_one(benchmark.primary_metric), memory=memory)


def _time_of_one(metric: _Metric) -> float:
    scores: list[float] = []
    for fork in metric.raw_data:
        scores += map(float, fork)
    score = median(scores or [float(metric.score)])
    amount, _, per = metric.score_unit.partition("/")
    if amount == "ops":
        return nanoseconds(1 / score, per)
    return nanoseconds(score, amount)
