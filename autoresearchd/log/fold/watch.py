"""What has become of a done project's branch, and whether that is a reason to take the project up again."""

from datetime import datetime, timedelta

from msgspec import Struct

from autoresearchd.log import rows, wording
from autoresearchd.stats.comparison import JITTER

DECLINES = 3
GREAT_LOSS = 0.20
STALE = timedelta(days=30)
TREND_OF = 10  # Observations.


class Watch(Struct):
    seen: str = ""  # The last commit observed.
    reference: str = ""  # Stays put until a change is shown, so that losses within the noise add up to one that is not.
    observations: list[rows.Observation] = []
    declines: list[rows.Observation] = []  # Since the last gain. A commit that changes nothing does not break the row.
    loss: float = 0.0
    is_failing: bool = False
    suggestion: rows.Suggestion | None = None
    displaced: rows.Suggestion | None = None  # By one of failing checks, for as long as they fail.
    granted: int = 0  # Experiments of `auto_advance` that are still to run.

    def begin(self, row: rows.Done) -> None:
        self.seen, self.reference, self.granted = self.seen or row.commit, self.reference or row.commit, 0

    def observe(self, row: rows.Observation) -> None:
        self.observations = [*self.observations, row][-TREND_OF:]
        self.seen, self.loss, self.is_failing = row.commit, row.loss, row.outcome == "failing"
        if row.outcome not in ("same", "failing"):
            self.reference = row.commit
        if row.outcome == "worse":
            self.declines = [*self.declines, row] if len(self.declines) < DECLINES else [row]
        elif row.outcome == "better":
            self.declines = []
        while self.suggestion and self._has_passed(self.suggestion.kind, row):
            self.suggestion, self.displaced, self.granted = self.displaced, None, 0

    def suggest(self, row: rows.Suggestion) -> None:
        self.displaced = self.suggestion if row.kind == "failing" else None
        self.suggestion, self.granted = row, row.experiments

    def alarm(self, new: rows.Observation) -> tuple[str, str] | None:
        """The kind and the evidence of the suggestion that an observation will raise. Each is raised once."""
        if new.outcome == "failing" and not self.is_failing:
            return "failing", f"the checks fail at {new.commit[:7]}, and passed at {new.base[:7]}: {new.detail}"
        if new.outcome != "worse":
            return None
        if _is_great(new.loss) and not _is_great(self.loss):
            return "loss", f"{new.loss:.0%} worse than at its best\n{_evidence([*self.declines, new][-DECLINES:])}"
        if len(self.declines) == DECLINES - 1:
            return "declines", f"{DECLINES} declines in a row\n{_evidence([*self.declines, new])}"
        return None

    def trend(self) -> str | None:
        """Only changes that were shown against the noise count."""
        measured = [each for each in self.observations if each.metric]
        moves = [_size(each) for each in measured if each.outcome != "same"]
        if not moves:
            return "stagnant" if measured else None
        if abs(sum(moves)) < sum(map(abs, moves)) / 2:
            return "volatile"
        return "improving" if sum(moves) > 0 else "declining"

    def _has_passed(self, kind: str, row: rows.Observation) -> bool:
        if kind == "failing":
            return not self.is_failing
        return row.outcome == "better" and not (kind == "loss" and _is_great(self.loss))


def staleness(last_gain: datetime | None) -> str | None:
    if last_gain is None or (age := rows.now() - last_gain.astimezone()) < STALE:
        return None
    return f"{age.days} days without a gain, since {last_gain.astimezone():%Y-%m-%d}"


def _is_great(loss: float) -> bool:
    return loss >= GREAT_LOSS - JITTER


def _size(row: rows.Observation) -> float:
    """A change from 0 has no fraction, and counts as a whole."""
    size = abs(row.metric.gain) if row.metric and row.metric.gain is not None else 1.0
    return size if row.outcome == "better" else -size


def _evidence(declines: list[rows.Observation]) -> str:
    return "\n".join(
        f"{each.base[:7]}..{each.commit[:7]}: {wording.evidence(each.metric)}" for each in declines if each.metric
    )
