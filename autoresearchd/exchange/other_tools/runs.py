"""The runs of another tool's log, whatever its format, as rows of ours."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from autoresearchd.base.text import one_line
from autoresearchd.config import digests, values
from autoresearchd.log import rows


class RunStatus(StrEnum):
    BASELINE = "baseline"
    KEEP = "keep"
    DISCARD = "discard"
    CRASH = "crash"
    CHECKS_FAILED = "checks_failed"
    NO_CHANGE = "no_change"


_STATUSES = {  # By what the other tools call them.
    "baseline": RunStatus.BASELINE,
    "keep": RunStatus.KEEP,
    "keep_reworked": RunStatus.KEEP,
    "discard": RunStatus.DISCARD,
    "crash": RunStatus.CRASH,
    "checks_failed": RunStatus.CHECKS_FAILED,
    "hook_blocked": RunStatus.CHECKS_FAILED,
    "noop": RunStatus.NO_CHANGE,
    "no_op": RunStatus.NO_CHANGE,
}
_NO_READING = ("", "-", "n/a", "na", "nan", "null", "none")
_DECIMAL_COMMA = re.compile(r"[-+−]?(0,\d+|\d+,\d{4,})")  # No thousands are grouped like this.
_DIRECTION = re.compile(r"\W*(lower|higher)(?:[ _-]is[ _-]better)?\W*")
_MOST_RUNS = 1e9

# Lengths at which foreign text is cut.
MOST_NAME = 100
_MOST_DESCRIPTION = 300
_MOST_NOTE = 400
_MOST_COMMIT = 40
_MOST_QUOTED = 40


class BadLine(Exception):
    """A line of a log cannot be read. The message says what is wrong with it."""


class Skipped(Struct):
    line: int
    cause: str


@dataclass(frozen=True, kw_only=True)
class Run:
    """A run as the other tool wrote it. Only its number and its time have been checked."""

    number: int
    status: str
    metric: object
    description: str
    commit: str
    ran: datetime | None = None
    hypothesis: str = ""
    learned: str = ""
    next: str = ""


@dataclass
class Runs:
    """What has been read of one log. A reader sets the metric as the log names it, and adds the runs in order."""

    source: str
    format: str = ""  # Empty until a reader has recognised the log.
    metric_name: str = ""
    unit: str = ""
    direction: str = ""
    found: list[rows.Imported] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    _baseline: float | None = None
    _is_first: bool = True
    _seen: Counter[str] = field(default_factory=Counter)

    def begin_segment(self) -> None:
        self._baseline = None
        self._is_first = True

    def skip(self, line: int, cause: BadLine) -> None:
        self.skipped.append(Skipped(line, str(cause)))
        self._is_first = False  # The line may have been the baseline, so the next run is not taken for that.

    def add(self, run: Run) -> None:
        """Add a run, or raise BadLine."""
        row = self._row(run)
        row.key = self._new_key(row)
        is_first_keep = self._is_first and row.status == RunStatus.KEEP
        if row.status == RunStatus.BASELINE or is_first_keep:
            row.status = RunStatus.BASELINE
            self._baseline = row.value
        else:
            row.baseline = self._baseline
        self._is_first = False
        self.found.append(row)

    def _row(self, run: Run) -> rows.Imported:
        status = _status(run.status)
        return rows.Imported(
            project="",
            key="",
            source=self.source,
            run=run.number,
            status=status,
            description=one_line(run.description, _MOST_DESCRIPTION),
            commit=one_line(run.commit, _MOST_COMMIT).strip("-"),
            metric_name=self.metric_name,
            value=_reading(status, run.metric),
            unit=self.unit,
            direction=self.direction,
            ran=run.ran,
            hypothesis=one_line(run.hypothesis, _MOST_NOTE),
            learned=one_line(run.learned, _MOST_NOTE),
            next=one_line(run.next, _MOST_NOTE),
        )

    def _new_key(self, row: rows.Imported) -> str:
        # Neither the file's name nor the run's place counts: logs are renamed, and lines in them repaired.
        content = digests.digest(row.status, row.value, row.description, row.commit, row.ran)
        self._seen[content] += 1
        return f"{content}-{self._seen[content]}"


def direction(text: str) -> str:
    """Return `lower` or `higher` if the text says so, and otherwise nothing."""
    if found := _DIRECTION.fullmatch(text.lower()):
        return found[1]
    return ""


def run_number(given: object) -> int | None:
    try:
        number = values.number(str(given))
    except ValueError:
        return None
    if number.is_integer() and 0 <= number < _MOST_RUNS:
        return int(number)
    return None


def is_no_reading(text: str) -> bool:
    return text.lower() in _NO_READING


def word(text: str) -> str:
    """Spell a name in one way, however it was spaced and capitalised: `Keep (reworked)` is `keep_reworked`."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def _status(written: str) -> RunStatus:
    if not written.strip():
        raise BadLine("it has no status")
    if word(written) not in _STATUSES:
        raise BadLine(f"the status {one_line(written, _MOST_QUOTED)!r} is not known")
    return _STATUSES[word(written)]


def _reading(status: RunStatus, metric: object) -> float | None:
    """Return what a run measured. The other tools write 0 for a run that measured nothing."""
    if status in (RunStatus.CRASH, RunStatus.NO_CHANGE):
        return None
    value = _number(metric)
    if status == RunStatus.CHECKS_FAILED and value == 0:
        return None
    return value


def _number(metric: object) -> float | None:
    if isinstance(metric, float) and not math.isfinite(metric):
        return None
    text = str(metric).strip()
    if is_no_reading(text):
        return None
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    try:
        return values.number(text)
    except ValueError as error:
        raise BadLine(f"the metric {one_line(text, _MOST_QUOTED)!r} is not {error}") from None
