"""Writing the results table of maxsim."""

import csv
import io
import re

from autoresearchd.base.text import one_line
from autoresearchd.exchange.other_tools import spreadsheets
from autoresearchd.exchange.writers import labels
from autoresearchd.exchange.writers.segments import Segment
from autoresearchd.log import rows
from autoresearchd.log.words import Reason, Status

_COLUMNS = ("iteration", "commit", "metric", "delta", "guard", "status", "description")
_EMPTY = "-"
_SHORT_COMMIT = 7
_LETTER_OF_NO_NUMBER = re.compile("[a-df]")


def lines(segments: list[Segment]) -> list[str]:
    text = io.StringIO()
    # The other tools split a line at its tabs, so nothing is quoted.
    table = csv.DictWriter(text, _COLUMNS, restval=_EMPTY, delimiter="\t", quoting=csv.QUOTE_NONE, quotechar=None)
    direction = None
    for segment in segments:
        if segment.direction != direction:
            text.write(f"# metric_direction: {segment.direction}_is_better\n")
        if direction is None:
            table.writeheader()
        direction = segment.direction
        table.writerow(_baseline_cells(segment))
        for row in segment.experiments:
            table.writerow(_experiment_cells(row, segment.measurement(row)))
    return text.getvalue().splitlines()


def _baseline_cells(segment: Segment) -> dict[str, str]:
    baseline = segment.baseline
    cells = {"iteration": "0", "commit": _commit(baseline.commit), "status": "baseline", "description": "baseline"}
    if baseline.value is not None:
        cells["metric"] = _number(baseline.value)
        cells["description"] = _text(f"baseline of {segment.metric_name}")
    return cells


def _experiment_cells(row: rows.Experiment, metric: rows.Measurement | None) -> dict[str, str]:
    cells = {
        "iteration": str(row.id),
        "commit": _commit(row.commit or ""),
        "guard": _guard(row, metric),
        "status": _status(row),
        "description": _text(labels.description(row)),
    }
    if metric:
        cells["metric"] = _number(metric.after)
        cells["delta"] = _number(metric.after - metric.before)
    return cells


def _guard(row: rows.Experiment, metric: rows.Measurement | None) -> str:
    if row.reason in (Reason.CHECKS_FAILED, Reason.GUARD_FAILED, Reason.BEHAVIOUR_CHANGED):
        return "fail"
    has_won = row.status.is_win or row.status.is_taken_back
    if has_won and metric:
        return "pass"
    return _EMPTY


def _status(row: rows.Experiment) -> str:
    if row.status == Status.KEEP:
        return "keep"
    if row.status in (Status.ERROR, Status.FINDING) or row.reason in (Reason.NO_CHANGE, Reason.DUPLICATE):
        return "no-op"
    if row.reason in (Reason.METRIC_ERROR, Reason.TIMEOUT):
        return "crash"
    return "discard"


def _number(value: float) -> str:
    return f"{value:.12g}"


def _commit(commit: str) -> str:
    """Shorten a commit, but not to 0123456 or 1234e56, which a spreadsheet takes for numbers."""
    if letter := _LETTER_OF_NO_NUMBER.search(commit):
        length = max(_SHORT_COMMIT, letter.end())
        return _text(commit[:length])
    return _text(commit)


def _text(text: str) -> str:
    line = one_line(text, labels.MOST_CHARACTERS)
    return spreadsheets.mark_as_text(line) or _EMPTY
