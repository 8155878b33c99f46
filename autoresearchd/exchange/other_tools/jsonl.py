"""Reading the log of pi-autoresearch, and that of its ZCode port."""

from datetime import UTC, datetime
from typing import Any

from autoresearchd.base.text import json_object, one_line
from autoresearchd.exchange.other_tools.runs import BadLine, Runs, direction, run_number, word

_FIRST_MILLISECONDS = 1e11  # In 1973. As seconds, it would be in the year 5138.


def read(lines: list[str], runs: Runs) -> None:
    """Rows of other types, such as those that record a hook's call, are passed over."""
    segment = None
    for number, line in enumerate(lines, 1):
        try:
            row = _object(line) if line.strip() else {"type": "blank"}
            kind = word(_text(row, "type"))
            if kind == "config":
                _configure(row, runs)
                segment = None
            elif kind in ("", "run") or row.keys() >= {"run", "status", "metric"}:
                if segment not in (None, row.get("segment", segment)):
                    runs.begin_segment()
                segment = row.get("segment", segment)
                _add(row, runs)
        except BadLine as cause:
            runs.skip(number, cause)


def _object(line: str) -> dict[str, Any]:
    if not (row := json_object(line)):
        raise BadLine("it is not a JSON object with fields")
    return row


def _configure(row: dict[str, Any], runs: Runs) -> None:
    if not (name := one_line(_text(row, "metricName"), 100)):
        raise BadLine("the config row has no `metricName`")
    runs.metric_name, runs.unit = name, one_line(_text(row, "metricUnit"), 20)
    runs.direction = direction(_text(row, "bestDirection", "direction"))
    runs.format = "zcode" if "direction" in row else "pi"
    runs.begin_segment()


def _add(row: dict[str, Any], runs: Runs) -> None:
    run, notes = run_number(row.get("run")), row.get("asi")
    if run is None:
        raise BadLine("it has no `run` number")
    notes = notes if isinstance(notes, dict) else {}
    runs.add(
        run,
        _text(row, "status"),
        row.get("metric"),
        _text(row, "description"),
        _text(row, "commit"),
        _time(row.get("timestamp")),
        hypothesis=_text(notes, "hypothesis"),
        learned=_text(notes, "learned", "rollback_reason", "rollback"),
        next=_text(notes, "next_action_hint"),
    )
    runs.format = "zcode" if row.get("type") else "pi"


def _text(row: dict[str, Any], *keys: str) -> str:
    return next((row[key] for key in keys if isinstance(row.get(key), str) and row[key]), "")


def _time(stamp: Any) -> datetime | None:
    """Epoch milliseconds or seconds, or ISO 8601. A run is worth having without it."""
    try:
        if not isinstance(stamp, str) or stamp.isdecimal():
            return datetime.fromtimestamp(float(stamp) / (1000 if float(stamp) >= _FIRST_MILLISECONDS else 1), UTC)
        time = datetime.fromisoformat(stamp)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
