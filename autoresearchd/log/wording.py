"""Measurements in words, the same in commits, prompts and views."""

import shlex
from collections.abc import Iterable

from autoresearchd.base.text import count, listing, one_line
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.log.words import Basis
from autoresearchd.stats.comparison import CONFIDENCE

_MOST_IDS = 20
_MILLISECOND = 1e6  # In nanoseconds, in which suites are read.


def number(value: float, unit: str = "") -> str:
    """Write a reading with five significant digits, or with all of them if that avoids an exponent."""
    if unit == "ns" and value >= _MILLISECOND:
        return number(value / _MILLISECOND, "ms")
    is_large = 1e4 <= abs(value) < 1e15
    if is_large:
        return f"{value:.0f}{unit}"
    return f"{value:.5g}{unit}"


def percent(fraction: float) -> str:
    """Write a signed percentage, with enough digits that a small gain does not look like none."""
    value = fraction * 100
    suits_one_decimal = value == 0 or 1 <= abs(value) < 1e4
    if suits_one_decimal:
        return f"{value:+.1f}%"
    return f"{value:+.2g}%"


def size(fraction: float) -> str:
    """Write a percentage with no sign."""
    return percent(fraction).removeprefix("+")


def short_percent(fraction: float) -> str:
    """Write a change in at most 7 characters, for a column."""
    if fraction >= 1e4:
        return "+huge"
    if fraction <= -1e4:
        return "-huge"
    if abs(fraction) >= 10:
        return f"{fraction:+.0f}×"
    if abs(fraction) >= 1e-4:
        return percent(fraction)
    return f"{fraction:+.1%}"


def evidence(metric: rows.Measurement) -> str:
    """Write a measurement, as in `total_ms 41.2 -> 33, gain +19.9% (98% interval +17.0% to +22.1%), 8 runs`."""
    text = f"{metric.name} {number(metric.before, metric.unit)} -> {number(metric.after, metric.unit)}"
    if metric.gain is not None:
        text += f", gain {percent(metric.gain)}"
    if metric.interval:
        low, high = metric.interval
        if low != high:
            text += f" ({CONFIDENCE:.0%} interval {percent(low)} to {percent(high)})"
    text += f", {count(metric.runs, 'run')}"
    if metric.benchmarks:
        text += _clearest_change(metric)
    return text


def _clearest_change(metric: rows.Measurement) -> str:
    """The end of a line about a suite. Its mean hides a change in one benchmark."""
    clearest = max(metric.benchmarks, key=lambda each: each.least_change)
    if len(metric.benchmarks) == 1 or clearest.gain is None or clearest.least_change <= 0:
        return ""
    return f"; {percent(clearest.gain)} in {one_line(clearest.name, 100)}"


def title(row: rows.Outcome) -> str:
    if row.revisits:
        return f"{row.description} (revisits #{row.revisits})"
    return row.description


def grounds(row: rows.Outcome) -> str:
    """Say in one line what a verdict rests on."""
    if row.metric:
        return evidence(row.metric)
    if row.basis == Basis.UNVERIFIED:
        return "unverified: there is no reproduction, so only review can tell whether it repairs the flaw"
    if row.judgement:
        return f"model-judged, not measured: {row.judgement}"
    has_won = row.status.is_win or row.status.is_taken_back
    if row.repairs and has_won:  # A repair measures nothing.
        return f"the reproduction of finding {row.repairs} fails without this change, and passes with it"
    return ""


def behaviour(row: rows.Outcome) -> str:
    """Say what a probe has shown, as in `same output on 1,240 inputs, reaching 18 of 19 changed lines`."""
    if row.not_probed:
        return f"not probed: {row.not_probed}"
    probe = row.probe
    if probe is None:
        return ""
    text = f"same output on {probe.inputs:,} {'input' if probe.inputs == 1 else 'inputs'}"
    if probe.reached is None:
        return text
    return f"{text}, reaching {probe.reached * probe.changed_lines:.0f} of {count(probe.changed_lines, 'changed line')}"


def cost_in_context(row: rows.Outcome) -> str:
    """Say what a change of Claude's config costs from then on."""
    if row.tokens_added is None:
        return ""
    if row.tokens_added < 0:
        return f"saves about {count(-row.tokens_added, 'token')} in every session"
    return f"adds about {count(row.tokens_added, 'token')} to every session"


def finding(found: rows.Finding) -> str:
    if found.reproduction:
        return f"{found.title}; reproduced by `{found.reproduction}`"
    return f"{found.severity}, {found.category}, {found.file}:{found.line}: {found.title}"


def claim(row: rows.Imported) -> str:
    """Write what another tool says of a run, as in `discard, val_bpb 1.005 against a baseline of 0.9979`."""
    if row.value is None:
        return row.status
    text = f"{row.status}, {row.metric_name or 'metric'} {row.value:.7g}{row.unit}"
    if row.baseline is not None:
        text += f" against a baseline of {row.baseline:.7g}{row.unit}"
    return text


def exploratory(specifications: int) -> str:
    return f"EXPLORATORY: {count(specifications, 'specification')} tried"


def command(verb: str, project: Project, rest: str = "") -> str:
    """Write a command line that the user can paste."""
    return f"autoresearchd {verb} {shlex.quote(project.name)} {rest}".rstrip()


def commands(lines: list[str]) -> str:
    return ", ".join(f"`{line}`" for line in lines)


def ids(numbers: Iterable[int]) -> str:
    return listing([f"#{number}" for number in numbers], _MOST_IDS)
