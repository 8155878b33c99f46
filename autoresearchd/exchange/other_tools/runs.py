"""The runs of another tool's log, whatever its format, as rows of ours."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from autoresearchd.base.text import one_line
from autoresearchd.config import digests, values
from autoresearchd.log import rows

_STATUSES = {
    **{same: same for same in ("baseline", "keep", "discard", "crash", "checks_failed")},
    "keep_reworked": "keep",
    "noop": "no_change",
    "no_op": "no_change",
    "hook_blocked": "checks_failed",
}
_EMPTY = ("", "-", "n/a", "na", "nan", "null", "none")


class BadLine(Exception):
    """Says what is wrong with it."""


@dataclass
class Runs:
    """A reader sets the metric as its log names it, and adds the runs in order."""

    source: str
    format: str = ""
    metric_name: str = ""
    unit: str = ""
    direction: str = ""
    found: list[rows.Imported] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    _baseline: float | None = None
    _is_first: bool = True
    _seen: Counter[str] = field(default_factory=Counter)

    def begin_segment(self) -> None:
        self._baseline, self._is_first = None, True

    def skip(self, line: int, cause: BadLine) -> None:
        """The line may have been the baseline, so the next run is not taken for that."""
        self.skipped.append((line, str(cause)))
        self._is_first = False

    def add(
        self, run: int, said: str, metric: object, description: str, commit: str, ran: datetime | None, **notes: str
    ) -> None:
        status = _status(said)
        value = None if status in ("crash", "no_change") else _value(metric)
        if status == "checks_failed" and value == 0:
            value = None
        description, commit = one_line(description, 300), one_line(commit, 40).strip("-")
        # Neither the file's name nor the run's place counts: logs are renamed, and lines in them repaired.
        key = digests.digest(status, value, description, commit, ran)
        self._seen[key] += 1
        if status == "baseline" or (self._is_first and status == "keep"):
            status, self._baseline = "baseline", value
        self._is_first = False
        row = rows.Imported(project="", key=f"{key}-{self._seen[key]}", source=self.source, run=run, status=status)
        row.description, row.commit, row.ran, row.value = description, commit, ran, value
        row.metric_name, row.unit, row.direction = self.metric_name, self.unit, self.direction
        row.baseline = None if status == "baseline" else self._baseline
        row.hypothesis, row.learned, row.next = (
            one_line(notes.get(name, ""), 400) for name in ("hypothesis", "learned", "next")
        )
        self.found.append(row)


def direction(text: str) -> str:
    """Empty unless the text says `lower` or `higher`."""
    found = re.fullmatch(r"\W*(lower|higher)(?:[ _-]is[ _-]better)?\W*", text.lower())
    return found[1] if found else ""


def run_number(given: object) -> int | None:
    try:
        number = values.number(str(given))
    except ValueError:
        return None
    return int(number) if number % 1 == 0 and 0 <= number < 1e9 else None


def word(text: str) -> str:
    """A name, however it is spaced and capitalised."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def _status(said: str) -> str:
    if word(said) not in _STATUSES:
        raise BadLine(f"the status {one_line(said, 40)!r} is not known" if said.strip() else "it has no status")
    return _STATUSES[word(said)]


def _value(metric: object) -> float | None:
    text = str(metric).strip()
    if text.lower() in _EMPTY or (isinstance(metric, float) and not math.isfinite(metric)):
        return None
    if re.fullmatch(r"[-+−]?(0,\d+|\d+,\d{4,})", text):  # No thousands are grouped like this.
        text = text.replace(",", ".")
    try:
        return values.number(text)
    except ValueError as error:
        raise BadLine(f"the metric {one_line(text, 40)!r} is not {error}") from None
