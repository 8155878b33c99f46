"""One experiment in full."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from rich.text import Text

from autoresearchd.base import paths
from autoresearchd.log import benchmark_table, records, rows, wording
from autoresearchd.log.words import Series, Side
from autoresearchd.views import style

_LABEL_WIDTH = 11
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class _Fact(NamedTuple):
    label: str
    text: str  # A fact with none is not shown.


def as_data(row: rows.Experiment) -> dict[str, Any]:
    """Give the row with its samples and its patch, for `--json`."""
    data: dict[str, Any] = msgspec.to_builtins(row)
    data["comparisons"] = msgspec.to_builtins(records.comparisons(row.project, row.id))
    data["patch"] = patch(row)
    return data


def as_lines(row: rows.Experiment) -> list[Text]:
    facts = [_line(fact) for fact in _facts(row) if fact.text]
    return [_title(row), *facts, Text(), *_diff(row)]


def patch(row: rows.Experiment) -> str:
    return records.read(row.project, row.id, "patch").decode(errors="replace")


def _title(row: rows.Experiment) -> Text:
    return style.text(
        (f"{row.project} #{row.id} ", "bold"),
        style.coloured(row.status),
        f" ({row.reason}) {wording.title(row)}",
    )


def _facts(row: rows.Experiment) -> Iterator[_Fact]:
    yield _Fact("Ended", f"{row.time.astimezone():%Y-%m-%d %H:%M}, after {row.duration_s:g} s, for ${row.cost_usd:.2f}")
    yield _Fact("Model", row.model)
    yield _Fact("Hypothesis", row.hypothesis)
    yield from _results(row)
    yield _Fact("Behaviour", wording.behaviour(row))
    yield _Fact("Context", wording.cost_in_context(row))
    yield _Fact("Detail", row.detail)
    for note in row.notes:
        yield _Fact("Note", note)
    yield _Fact("Learned", row.learned)
    yield _Fact("Next", row.next)
    yield _Fact("Question", row.question)
    if row.commit:
        yield _Fact("Commit", f"{row.commit[:12]} on {row.base[:12]}")
    yield _Fact("Saved in", paths.shorten(paths.experiment_file(row.project, row.id, "*")))


def _results(row: rows.Experiment) -> Iterator[_Fact]:
    label = "Metric" if row.metric else "Evidence"
    yield _Fact(label, wording.grounds(row))
    if table := benchmark_table.lines(row.metric):
        yield _Fact("Suite", "\n".join(table))
        return  # The raw readings would fill pages. `--json` has them.
    if row.vector:
        yield _Fact("Vector", row.vector.text)
    if row.threat_model:
        yield _Fact("Threats", row.threat_model.text)
    for finding in row.findings:
        text = f"{wording.finding(finding)}\n{finding.scenario}\n{finding.quote}"
        yield _Fact(f"Finding {finding.id}", text.strip())
    for comparison in records.comparisons(row.project, row.id):
        if comparison.series != Series.JUDGE:  # Its votes are told in words.
            yield _Fact("Base", _readings(comparison, Side.BASE))
            yield _Fact("Candidate", _readings(comparison, Side.CANDIDATE))


def _readings(comparison: records.Comparison, side: Side) -> str:
    """List the readings of one side. There are none for the repair of a finding, which measures nothing."""
    samples = comparison.screening + comparison.samples
    readings = " ".join(wording.number(sample.value) for sample in samples if sample.side == side)
    if readings and comparison.series in (Series.HOLDOUT, Series.WORKLOAD, Series.NEAR_MISS):
        return f"{readings} ({comparison.series})"
    return readings


def _line(fact: _Fact) -> Text:
    indented = fact.text.replace("\n", "\n" + " " * _LABEL_WIDTH)
    return style.text((fact.label.ljust(_LABEL_WIDTH), "bold"), indented)


def _diff(row: rows.Experiment) -> list[Text]:
    lines = patch(row).replace("\r\n", "\n").split("\n")
    lines.pop()  # Nothing follows the last line break.
    return [style.text((line, _DIFF_COLOURS.get(line[:1], ""))) for line in lines]
