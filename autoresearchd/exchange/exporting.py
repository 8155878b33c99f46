"""`export`: a project's experiments in other tools' formats.

These know fewer outcomes than we do. Only what stands on the branch is a `keep`, and a label in the description says
what the status cannot.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, listing, one_line
from autoresearchd.config.schema import Project
from autoresearchd.exchange.other_tools.tsv import MISTAKABLE
from autoresearchd.log import pi, reader, rows, wording

_COLUMNS = ("iteration", "commit", "metric", "delta", "guard", "status", "description")
_LABELS = {"held": "held: won, not merged yet", "rejected": "won, then rejected", "reverted": "merged, then reverted"}


@dataclass
class _Segment:
    baseline: rows.Baseline
    name: str
    direction: str
    experiments: list[rows.Experiment] = field(default_factory=list)

    def add(self, row: rows.Experiment) -> None:
        """The log does not hold the config of the time, but a measurement shows what it was."""
        self.experiments.append(row)
        if metric := self.measurement(row):
            self.name = metric.name
            if metric.gain and metric.after != metric.before:
                self.direction = "higher" if (metric.gain > 0) == (metric.after > metric.before) else "lower"

    def measurement(self, row: rows.Experiment) -> rows.Measurement | None:
        """One from another mode cannot be compared with this baseline."""
        return row.metric if row.segment == self.baseline.segment else None


@dataclass(frozen=True)
class Export:
    lines: list[str]
    notes: list[str]


def export(name: str, project: Project | None, form: str) -> Export:
    cursor = reader.Cursor()
    logged = [row for row in cursor.advance() if row.project == name]
    segments = _segments(logged, project)
    notes = [damage] if (damage := cursor.damage()) else []
    if not segments:
        raise Failure(f"{name} has no results of its own yet. `autoresearchd status` says what it is doing.")
    if form == "tsv":
        return Export(list(_table(segments)), notes)
    if unfit := [f"#{row.id}" for each in segments for row in each.experiments if not _fits_pi(each, row)]:
        notes.append(
            f"Left out {count(len(unfit), 'experiment')} ({listing(unfit)}): pi's format has no place for a finding, "
            "or a verdict without a number. `--format tsv` has them."
        )
    return Export([json.dumps(row) for row in _pi_log(name, segments)], notes)


def _segments(logged: list[rows.Known], project: Project | None) -> list[_Segment]:
    name, direction = (project.label, project.direction) if project else ("metric", "lower")
    final = {row.id: row for row in reader.fold_experiments(logged)}
    found: dict[int, _Segment] = {}
    for row in logged:
        if isinstance(row, rows.Baseline):
            found.setdefault(row.segment, _Segment(row, name, direction))
        elif isinstance(row, rows.Experiment) and (closed := final.pop(row.id, None)):
            found = found or {0: _Segment(_implied_baseline([closed, *final.values()]), name, direction)}
            found.get(closed.segment, found[max(found)]).add(closed)
    return list(found.values())


def _implied_baseline(closed: list[rows.Experiment]) -> rows.Baseline:
    """For a log that has no row for it."""
    first, value = closed[0], next((row.metric.before for row in closed if row.metric), None)
    return rows.Baseline(
        time=first.time,
        project=first.project,
        path="",
        commit=first.base,
        roots=[],
        segment=0,
        commands="",
        frozen="",
        value=value,
    )


def _described(row: rows.Experiment) -> str:
    labels = [_LABELS.get(row.status, "")]
    if row.status in ("error", "finding"):
        labels = [f"{row.status}: {row.reason}"]
    elif row.status == "discard" and row.reason not in ("worse", "not_better"):
        labels = [row.reason]
    labels += [row.basis if row.basis != "measured" else "model-judged" * bool(row.judgement and not row.metric)]
    label = "; ".join(filter(None, [*labels, "exploratory" * row.exploratory]))
    return one_line(f"[{label}] " * bool(label) + wording.title(row), 1000)


def _fits_pi(segment: _Segment, row: rows.Experiment) -> bool:
    """A run with no number reads as a crash, or as a reading of 0. A segment with none has no baseline."""
    is_verdict = row.status not in ("discard", "error") or bool(row.judgement)
    return segment.baseline.value is not None and (bool(segment.measurement(row)) or not (is_verdict or row.metric))


def _pi_log(name: str, segments: list[_Segment]) -> Iterator[dict[str, object]]:
    number, runs = 0, dict[int | None, int]()
    for index, segment in enumerate(each for each in segments if each.baseline.value is not None):
        yield pi.config(name, segment.name, segment.baseline.unit, segment.direction)
        number += 1
        yield pi.baseline(segment.baseline) | {"run": number, "segment": index}
        for row in (row for row in segment.experiments if _fits_pi(segment, row)):
            runs[row.id] = number = number + 1
            run = pi.run(row, experiment=row.id, status=row.status, revisits_run=runs.get(row.revisits))
            run |= {"run": number, "segment": index, "description": _described(row)}
            yield run | ({"status": "discard"} if row.status == "held" else {})


def _table(segments: list[_Segment]) -> Iterator[str]:
    direction = ""
    for segment in segments:
        if segment.direction != direction:
            yield f"# metric_direction: {segment.direction}_is_better"
            yield from [] if direction else ["\t".join(_COLUMNS)]
            direction = segment.direction
        first = segment.baseline
        text = "baseline" if first.value is None else f"baseline of {segment.name}"
        yield "\t".join(["0", _commit(first.commit), _number(first.value), "-", "-", "baseline", _text(text)])
        yield from (_line(row, segment.measurement(row)) for row in segment.experiments)


def _line(row: rows.Experiment, metric: rows.Measurement | None) -> str:
    numbers = [_number(metric.after), _number(metric.after - metric.before)] if metric else ["-", "-"]
    has_won = row.status in rows.WON + rows.TAKEN_BACK
    guard = "fail" if row.reason in ("checks_failed", "guard_failed") else "pass" if has_won and metric else "-"
    return "\t".join([str(row.id), _commit(row.commit or ""), *numbers, guard, _status(row), _text(_described(row))])


def _status(row: rows.Experiment) -> str:
    if row.status == "keep":
        return "keep"
    if row.status in ("error", "finding") or row.reason in ("no_change", "duplicate"):
        return "no-op"
    return "crash" if row.reason in ("metric_error", "timeout") else "discard"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.12g}"


def _commit(commit: str) -> str:
    """Long enough to hold a letter, as a spreadsheet takes 0123456 and 1234e56 for numbers."""
    letter = re.search("[a-df]", commit)
    return _text(commit[: max(7, letter.end())] if letter else commit)


def _text(text: str) -> str:
    """On one line, and marked where a spreadsheet would see a formula, a quoted cell or a number."""
    text = one_line(text, 1000)
    return "'" + text if re.match(MISTAKABLE, text) else text or "-"
