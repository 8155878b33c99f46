"""A suite's benchmarks as a table, the same in commits, prompts and views."""

import re

from autoresearchd.base.text import count, one_line
from autoresearchd.log import rows, wording

BRIEF = 12  # Rows, where there is no room for all.

_LONGEST_NAME = 70
_TIME_UNITS = {"s": 1e9, "ms": 1e6, "µs": 1e3}
_MEMORY_UNITS = {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10}
_PREFIX = re.compile(r"^.*?(\.(?=Benchmark)|\.py::| > )")  # A Go package, or a file of pytest or vitest.


def lines(metric: rows.Measurement | None, most: int | None = None) -> list[str]:
    """The table in columns of plain text. It has no lines if the metric is no suite."""
    if metric is None or not metric.benchmarks:
        return []
    table = cells(metric, most)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    text = []
    for name, *figures in table:
        aligned = [figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True)]
        text.append("  ".join([name.ljust(widths[0]), *aligned]).rstrip())
    if left_out := len(metric.benchmarks) - len(table) + 1:
        text.append(f"and {count(left_out, 'other')}, in which less of a change was shown")
    return text


def cells(metric: rows.Measurement, most: int | None = None) -> list[list[str]]:
    """A heading and a row for each benchmark, those with the clearest change first."""
    shown = sorted(metric.benchmarks, key=lambda each: -each.least_change)[:most]
    has_memory = any(each.memory_after is not None for each in shown)
    names = _short_names([each.name for each in metric.benchmarks])
    table = [["benchmark", "before", "after", "gain", "98% interval"]]
    if has_memory:
        table[0].append("memory")
    for each in shown:
        name = one_line(names[each.name], _LONGEST_NAME)
        row = [name, _amount(each.before, each.unit), _amount(each.after, each.unit), _gain(each), _interval(each)]
        if has_memory:
            row.append(_memory(each))
        table.append(row)
    return table


def _short_names(names: list[str]) -> dict[str, str]:
    """Without their packages or files, unless two would then be the same."""
    short = {name: _PREFIX.sub("", name) for name in names}
    if len(set(short.values())) < len(names):
        return {name: name for name in names}
    return short


def _amount(value: float, unit: str) -> str:
    if unit == "ns":
        return _scaled(value, _TIME_UNITS, unit)
    return f"{wording.number(value)} {unit}".rstrip()


def _scaled(value: float, larger_units: dict[str, float] | dict[str, int], unit: str) -> str:
    for larger, size in larger_units.items():
        if value >= size:
            return f"{value / size:.4g} {larger}"
    return f"{value:.4g} {unit}"


def _gain(benchmark: rows.Benchmark) -> str:
    if benchmark.gain is None:
        return ""
    return f"{benchmark.gain:+.1%}"


def _interval(benchmark: rows.Benchmark) -> str:
    if benchmark.interval is None:
        return ""
    low, high = benchmark.interval
    return f"{low:+.1%} to {high:+.1%}"


def _memory(benchmark: rows.Benchmark) -> str:
    if benchmark.memory_before is None or benchmark.memory_after is None:
        return ""
    before = _scaled(benchmark.memory_before, _MEMORY_UNITS, "B")
    after = _scaled(benchmark.memory_after, _MEMORY_UNITS, "B")
    if before == after:
        return after
    return f"{before} -> {after}"
