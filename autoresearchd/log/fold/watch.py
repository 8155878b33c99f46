"""What has become of a done project's branch, and whether that is a reason to take the project up again."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from autoresearchd.log import rows, wording
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Alarm, Observed
from autoresearchd.stats.comparison import JITTER

_ALARMING_DECLINES = 3
_GREAT_LOSS = 0.20
_STALE_AFTER = timedelta(days=30)
_MOST_OBSERVATIONS = 10  # The trend is taken from these.


class Trend(StrEnum):
    """Which way the metric has moved since the project was done."""

    IMPROVING = "improving"
    DECLINING = "declining"
    VOLATILE = "volatile"  # Gains and losses mostly cancel.
    STAGNANT = "stagnant"


class RaisedAlarm(NamedTuple):
    kind: Alarm
    detail: str  # The evidence, in words for the user.


class Watch(Struct):
    seen: str = ""  # The last commit observed.
    reference: str = ""  # Stays put until a change is shown, so that losses within the noise add up to one that is not.
    observations: list[rows.Observation] = []
    declines: list[rows.Observation] = []  # Since the last gain. A commit that changes nothing does not break the row.
    loss: float = 0.0  # Since the best commit observed, as a fraction of that.
    is_failing: bool = False
    suggestion: rows.Suggestion | None = None
    displaced: rows.Suggestion | None = None  # The suggestion that comes back once failing checks pass again.
    granted: int = 0  # Experiments of `auto_advance` that are still to run.

    def alarm(self, new: rows.Observation) -> RaisedAlarm | None:
        """Give the alarm that an observation raises, before it is logged. Each alarm is raised only once."""
        if new.outcome == Observed.FAILING and not self.is_failing:
            detail = f"the checks fail at {new.commit[:7]}, and passed at {new.base[:7]}: {new.detail}"
            return RaisedAlarm(Alarm.FAILING, detail)
        if new.outcome != Observed.WORSE:
            return None
        declines = [*self.declines, new]
        evidence = _evidence(declines[-_ALARMING_DECLINES:])
        if _is_great(new.loss) and not _is_great(self.loss):
            return RaisedAlarm(Alarm.LOSS, f"{new.loss:.0%} worse than at its best\n{evidence}")
        if len(declines) == _ALARMING_DECLINES:
            return RaisedAlarm(Alarm.DECLINES, f"{_ALARMING_DECLINES} declines in a row\n{evidence}")
        return None

    def trend(self) -> Trend | None:
        """Sum up the last observations. Only changes that were shown against the noise count."""
        measured = [seen for seen in self.observations if seen.metric]
        if not measured:
            return None
        changes = [_change(seen) for seen in measured if seen.outcome != Observed.SAME]
        if not changes:
            return Trend.STAGNANT
        net = sum(changes)
        gross = sum(abs(change) for change in changes)
        if abs(net) < gross / 2:
            return Trend.VOLATILE
        if net > 0:
            return Trend.IMPROVING
        return Trend.DECLINING

    def begin(self, row: rows.Done) -> None:
        """Start to watch from the commit at which the project stopped, unless it is watched already."""
        if not self.seen:
            self.seen = row.commit
        if not self.reference:
            self.reference = row.commit
        self.granted = 0

    def observe(self, row: rows.Observation) -> None:
        bounded.push(self.observations, row, _MOST_OBSERVATIONS)
        self.seen = row.commit
        self.loss = row.loss
        self.is_failing = row.outcome == Observed.FAILING
        if row.outcome not in (Observed.SAME, Observed.FAILING):
            self.reference = row.commit
        self._follow_declines(row)
        while self.suggestion and self._is_over(self.suggestion.kind, row):
            self.suggestion = self.displaced
            self.displaced = None
            self.granted = 0

    def suggest(self, row: rows.Suggestion) -> None:
        self.displaced = None
        if row.kind == Alarm.FAILING:
            self.displaced = self.suggestion
        self.suggestion = row
        self.granted = row.experiments

    def use_granted_experiment(self) -> None:
        self.granted = max(self.granted - 1, 0)

    def _follow_declines(self, row: rows.Observation) -> None:
        if row.outcome == Observed.BETTER:
            self.declines = []
        elif row.outcome == Observed.WORSE:
            if len(self.declines) >= _ALARMING_DECLINES:  # These have raised their alarm.
                self.declines = []
            self.declines.append(row)

    def _is_over(self, alarm: Alarm, latest: rows.Observation) -> bool:
        """Whether the latest observation has removed the cause of an alarm."""
        if alarm == Alarm.FAILING:
            return not self.is_failing
        if alarm == Alarm.LOSS and _is_great(self.loss):
            return False
        return latest.outcome == Observed.BETTER


def staleness(last_gain: datetime | None) -> str | None:
    """Say how long ago the last gain was, if that is long enough for an alarm."""
    if last_gain is None:
        return None
    since = last_gain.astimezone()
    age = rows.now() - since
    if age < _STALE_AFTER:
        return None
    return f"{age.days} days without a gain, since {since:%Y-%m-%d}"


def _is_great(loss: float) -> bool:
    return loss >= _GREAT_LOSS - JITTER


def _change(row: rows.Observation) -> float:
    """Give an observed change as a fraction, which is positive for a gain."""
    size = 1.0  # A change from 0 has no fraction, and counts as a whole.
    if row.metric and row.metric.gain is not None:
        size = abs(row.metric.gain)
    if row.outcome == Observed.BETTER:
        return size
    return -size


def _evidence(declines: list[rows.Observation]) -> str:
    lines = []
    for decline in declines:
        if decline.metric:
            lines.append(f"{decline.base[:7]}..{decline.commit[:7]}: {wording.evidence(decline.metric)}")
    return "\n".join(lines)
