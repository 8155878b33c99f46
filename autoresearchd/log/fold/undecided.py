"""The changes whose measuring ran out of time with a gain still possible, and that no later try has decided.

A change that won its measurement and then got no verdict, as its worker died or a model failed, waits among them.
"""

from datetime import datetime

from msgspec import Struct

from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Pairing, Reason, Retry, Status

_MOST_WAITING = 50  # An older one can still be retried by its id.
_MODEL_FAILED = (Reason.RATE_LIMITED, Reason.AGENT_ERROR)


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
    cannot_share: bool  # It had to run in turn, though the base could share a core.
    exploratory: bool
    has_won: bool  # Its measurement. Only the later checks are missing.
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

    def close(self, row: rows.Experiment, calibration: rows.Calibration | None) -> None:
        """Let a verdict take the place of earlier ones on the same change. An error is no verdict."""
        has_won = _is_unfinished_win(row)
        if row.status == Status.ERROR and not has_won:
            return
        earlier = [each for each in self.waiting if _is_replaced(each, row)]
        for each in earlier:
            self.waiting.remove(each)
        if has_won or row.reason == Reason.UNDECIDED:
            retries = max((each.automatic_retries for each in earlier), default=0)
            bounded.push(self.waiting, _open_change(row, calibration, retries), _MOST_WAITING)


def _is_unfinished_win(row: rows.Experiment) -> bool:
    """Models are asked only about a change that has won, so a row with their failure and a metric is of a winner."""
    return row.has_won_round or (row.reason in _MODEL_FAILED and row.metric is not None)


def _is_replaced(earlier: OpenChange, row: rows.Experiment) -> bool:
    if row.change and row.change == earlier.change:
        return True
    # An author's variation on a change takes its place only by winning.
    return row.revisits == earlier.id and (row.retry is not None or row.status.is_win)


def _open_change(row: rows.Experiment, calibration: rows.Calibration | None, automatic_retries: int) -> OpenChange:
    began_together = calibration is not None and calibration.pairing == Pairing.TOGETHER
    ended_in_turn = row.metric is not None and row.metric.pairing == Pairing.IN_TURN
    return OpenChange(
        id=row.id,
        time=row.time,
        segment=row.segment,
        change=row.change,
        description=row.description,
        learned=row.learned,
        gain=row.gain,
        spread=row.metric.spread if row.metric else None,
        cannot_share=began_together and ended_in_turn,
        exploratory=row.exploratory,
        has_won=_is_unfinished_win(row),
        automatic_retries=automatic_retries,
    )
