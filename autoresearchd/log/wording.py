"""Measurements in words, the same in commits, prompts and views."""

import shlex
from collections.abc import Iterable

from autoresearchd.base.text import count, listing
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.stats.comparison import CONFIDENCE


def number(value: float, unit: str = "") -> str:
    digits = f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"
    return digits + unit


def percent(fraction: float) -> str:
    """Signed, with enough digits that a small gain does not look like none."""
    value = fraction * 100
    return f"{value:+.1f}%" if 1 <= abs(value) < 1e4 or value == 0 else f"{value:+.2g}%"


def size(fraction: float) -> str:
    """A percentage with no sign."""
    return percent(fraction).removeprefix("+")


def short_percent(fraction: float) -> str:
    """For a column: at most 7 characters."""
    if abs(fraction) >= 10:
        return f"{fraction:+.0f}×" if abs(fraction) < 1e4 else "+huge" if fraction > 0 else "-huge"
    return percent(fraction) if abs(fraction) >= 1e-4 else f"{fraction:+.1%}"


def evidence(metric: rows.Measurement) -> str:
    """Such as `total_ms 41.2 -> 33, gain +19.9% (98% interval +17.0% to +22.1%), 8 runs`."""
    text = f"{metric.name} {number(metric.before, metric.unit)} -> {number(metric.after, metric.unit)}"
    if metric.gain is not None:
        text += f", gain {percent(metric.gain)}"
    if metric.interval and metric.interval[0] != metric.interval[1]:
        text += f" ({CONFIDENCE:.0%} interval {percent(metric.interval[0])} to {percent(metric.interval[1])})"
    return f"{text}, {metric.runs} run{'' if metric.runs == 1 else 's'}"


def title(row: rows.Outcome) -> str:
    return row.description + (f" (revisits #{row.revisits})" if row.revisits else "")


def grounds(row: rows.Outcome) -> str:
    """What a verdict rests on, in a line."""
    if row.metric:
        return evidence(row.metric)
    if row.basis == "unverified":
        return "unverified: there is no reproduction, so only review can tell whether it repairs the flaw"
    if row.judgement:
        return f"model-judged, not measured: {row.judgement}"
    if row.repairs and (row.status.is_win or row.status.is_taken_back):  # A repair measures nothing.
        return f"the reproduction of finding {row.repairs} fails without this change, and passes with it"
    return ""


def finding(found: rows.Finding) -> str:
    if found.reproduction:
        return f"{found.title}; reproduced by `{found.reproduction}`"
    return f"{found.severity}, {found.category}, {found.file}:{found.line}: {found.title}"


def claim(row: rows.Imported) -> str:
    """Such as `discard, val_bpb 1.005 against a baseline of 0.9979`."""
    if row.value is None:
        return row.status
    text = f"{row.status}, {row.metric_name or 'metric'} {row.value:.7g}{row.unit}"
    return text if row.baseline is None else f"{text} against a baseline of {row.baseline:.7g}{row.unit}"


def exploratory(specifications: int) -> str:
    return f"EXPLORATORY: {count(specifications, 'specification')} tried"


def command(verb: str, project: Project, rest: str = "") -> str:
    """A command line that the user can paste."""
    return f"autoresearchd {verb} {shlex.quote(project.name)} {rest}".rstrip()


def commands(lines: list[str]) -> str:
    return ", ".join(f"`{line}`" for line in lines)


def ids(numbers: Iterable[int]) -> str:
    return listing([f"#{number}" for number in numbers], 20)
