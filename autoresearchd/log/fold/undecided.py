"""The changes whose measuring ran out of time with a gain still possible, and that no later try has decided.

A change that won its measurement, and then met a rate limit before its probe or its critic, waits among them.
"""

from datetime import datetime

from msgspec import Struct

from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Pairing, Reason, Retry, Status

_MOST_WAITING = 50  # An older one can still be retried by its id.


class OpenChange(Struct):
    """The latest undecided experiment of one change."""

    id: int
    time: datetime
    segment: int
    change: str  # Its fingerprint.
    description: str
    learned: str
    gain: float | None
    spread: float | None  # The noise that it was measured in.
    ran_together: bool
    exploratory: bool
    was_rate_limited: bool
    automatic_retries: int  # Of this change, under any id.


class Undecided(Struct):
    waiting: list[OpenChange] = []  # Oldest first.

    def best_first(self) -> list[OpenChange]:
        return sorted(self.waiting, key=lambda each: each.gain or 0, reverse=True)

    def start(self, row: rows.Start) -> None:
        """Count an automatic retry as it starts, so that one that kills its worker is not made for ever."""
        for each in self.waiting:
            if row.retry == Retry.AUTOMATIC and each.id == row.revisits:
                each.automatic_retries += 1

    def close(self, row: rows.Experiment) -> None:
        """Let a verdict take the place of earlier ones on the same change. An error is no verdict."""
        if row.reason == Reason.RATE_LIMITED and row.metric and not row.retry:
            bounded.push(self.waiting, _open_change(row, automatic_retries=0), _MOST_WAITING)
        if row.status == Status.ERROR:
            return
        earlier = [each for each in self.waiting if _is_replaced(each, row)]
        for each in earlier:
            self.waiting.remove(each)
        if row.reason == Reason.UNDECIDED:
            retries = max((each.automatic_retries for each in earlier), default=0)
            bounded.push(self.waiting, _open_change(row, retries), _MOST_WAITING)


def _is_replaced(earlier: OpenChange, row: rows.Experiment) -> bool:
    if row.change and row.change == earlier.change:
        return True
    # An author's variation on a change takes its place only by winning.
    return row.revisits == earlier.id and (row.retry is not None or row.status.is_win)


def _open_change(row: rows.Experiment, automatic_retries: int) -> OpenChange:
    return OpenChange(
        id=row.id,
        time=row.time,
        segment=row.segment,
        change=row.change,
        description=row.description,
        learned=row.learned,
        gain=row.gain,
        spread=row.metric.spread if row.metric else None,
        ran_together=row.metric is not None and row.metric.pairing == Pairing.TOGETHER,
        exploratory=row.exploratory,
        was_rate_limited=row.reason == Reason.RATE_LIMITED,
        automatic_retries=automatic_retries,
    )
