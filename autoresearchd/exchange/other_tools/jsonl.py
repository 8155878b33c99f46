"""Reading the log of pi-autoresearch, and that of its ZCode port."""

import re
from datetime import UTC, datetime
from typing import Any

from autoresearchd.base.text import json_object, one_line
from autoresearchd.exchange.other_tools.runs import MOST_NAME, BadLine, Run, Runs, direction, run_number, word

_Row = dict[str, Any]  # With its keys in snake_case, however the log spells them.

_FIELDS_OF_A_RUN = {"run", "status", "metric"}
_START_OF_A_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MOST_UNIT = 20
_FIRST_MILLISECONDS = 1e11  # In 1973. As seconds, it would be in the year 5138.


def read(lines: list[str], runs: Runs) -> None:
    """Add the log's runs to `runs`. Rows of other types, such as those that record a hook's call, are passed over."""
    log = _Log(runs)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            log.take(_object(line))
        except BadLine as cause:
            runs.skip(number, cause)


class _Log:
    """Follows a log row by row. A segment begins at a config row, and where the runs' `segment` changes."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._segment: object = None

    def take(self, row: _Row) -> None:
        kind = word(_text(row, "type"))
        names_only_the_metric = not kind and "metric_name" in row and "status" not in row
        if kind == "config" or names_only_the_metric:
            self._configure(row)
        elif kind in ("", "run") or row.keys() >= _FIELDS_OF_A_RUN:
            self._add(row)

    def _configure(self, row: _Row) -> None:
        name = one_line(_text(row, "metric_name"), MOST_NAME)
        if not name:
            raise BadLine("the config row has no `metricName`")
        self._runs.metric_name = name
        self._runs.unit = one_line(_text(row, "metric_unit"), _MOST_UNIT)
        self._runs.direction = direction(_text(row, "best_direction", "direction", "metric_direction"))
        self._runs.format = "zcode" if "direction" in row else "pi"
        self._runs.begin_segment()
        self._segment = None

    def _add(self, row: _Row) -> None:
        segment = row.get("segment", self._segment)
        if self._segment is not None and segment != self._segment:
            self._runs.begin_segment()
        self._segment = segment
        self._runs.add(_run(row))
        self._runs.format = "zcode" if row.get("type") else "pi"


def _object(line: str) -> _Row:
    row = json_object(line)
    if not row:
        raise BadLine("it is not a JSON object with fields")
    return _in_snake_case(row)


def _in_snake_case(fields: dict[str, Any]) -> _Row:
    return {word(_START_OF_A_WORD.sub("_", key)): value for key, value in fields.items()}


def _run(row: _Row) -> Run:
    number = run_number(_first(row, "run", "run_number", "run_id", "iteration"))
    if number is None:
        raise BadLine("it has no `run` number")
    notes = row.get("asi")
    if not isinstance(notes, dict):
        notes = {}
    notes = _in_snake_case(notes)
    return Run(
        number=number,
        status=_text(row, "status"),
        metric=_first(row, "metric", "metric_value"),
        description=_text(row, "description"),
        commit=_text(row, "commit"),
        ran=_time(row.get("timestamp")),
        hypothesis=_text(notes, "hypothesis"),
        learned=_text(notes, "learned", "rollback_reason", "rollback"),
        next=_text(notes, "next_action_hint"),
    )


def _first(row: _Row, *keys: str) -> object:
    """Return the value of the first of these fields that the row has."""
    for key in keys:
        if key in row:
            return row[key]
    return None


def _text(row: _Row, *keys: str) -> str:
    """Return the text of the first of these fields that has any."""
    for key in keys:
        value = row.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def _time(stamp: Any) -> datetime | None:
    """Read ISO 8601, or milliseconds or seconds since 1970."""
    try:
        if isinstance(stamp, str) and not stamp.isdecimal():
            return _from_iso(stamp)
        return _from_epoch(float(stamp))
    except (TypeError, ValueError, OverflowError, OSError):
        return None  # A run is worth having without its time.


def _from_iso(stamp: str) -> datetime:
    time = datetime.fromisoformat(stamp)
    if time.tzinfo is None:
        return time.replace(tzinfo=UTC)
    return time.astimezone(UTC)


def _from_epoch(stamp: float) -> datetime:
    if stamp >= _FIRST_MILLISECONDS:
        stamp /= 1000
    return datetime.fromtimestamp(stamp, UTC)
