"""One experiment in full."""

from typing import Any

import msgspec
from rich.text import Text

from autoresearchd.base import paths
from autoresearchd.log import records, rows, wording
from autoresearchd.views import style

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def as_data(row: rows.Experiment) -> dict[str, Any]:
    extras = {"comparisons": records.comparisons(row.project, row.id), "patch": _patch(row)}
    return {**msgspec.to_builtins(row), **msgspec.to_builtins(extras)}


def as_lines(row: rows.Experiment) -> list[Text]:
    facts = [
        ("Ended", f"{row.time.astimezone():%Y-%m-%d %H:%M}, after {row.duration_s:g} s, for ${row.cost_usd:.2f}"),
        ("Hypothesis", row.hypothesis),
        ("Metric" if row.metric else "Evidence", wording.grounds(row)),
        ("Vector", row.vector.text if row.vector else ""),
        ("Threats", row.threat_model.text if row.threat_model else ""),
        *(
            (f"Finding {each.id}", f"{wording.finding(each)}\n{each.scenario}\n{each.quote}".strip())
            for each in row.findings
        ),
        *_samples(row),
        ("Detail", row.detail),
        *(("Note", note) for note in row.notes),
        ("Learned", row.learned),
        ("Next", row.next),
        ("Question", row.question),
        ("Commit", f"{row.commit[:12]} on {row.base[:12]}" if row.commit else ""),
        ("Saved in", paths.shorten(paths.experiment_file(row.project, row.id, "*"))),
    ]
    title = style.text(
        (f"{row.project} #{row.id} ", "bold"), style.coloured(row.status), f" ({row.reason}) {wording.title(row)}"
    )
    lines = [
        style.text((f"{label:<11}", "bold"), value.replace("\n", "\n" + " " * 11)) for label, value in facts if value
    ]
    diff = [
        style.text((line, _DIFF_COLOURS.get(line[:1], ""))) for line in _patch(row).replace("\r\n", "\n").split("\n")
    ]
    return [title, *lines, Text(), *diff[:-1]]


def _samples(row: rows.Experiment) -> list[tuple[str, str]]:
    found = []
    for comparison in records.comparisons(row.project, row.id):
        if comparison.series == "judge":  # Its votes are told in words.
            continue
        for side in ("base", "candidate"):
            samples = [sample for sample in comparison.screening + comparison.samples if sample.side == side]
            values = " ".join(wording.number(sample.value) for sample in samples)
            found.append((side.capitalize(), f"{values} (holdout)" if comparison.series == "holdout" else values))
    return found


def _patch(row: rows.Experiment) -> str:
    return records.read(row.project, row.id, "patch").decode(errors="replace")
