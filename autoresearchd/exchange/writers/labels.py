"""The label in front of an exported description, which says what the other tool's status cannot."""

from autoresearchd.base.text import one_line
from autoresearchd.log import rows, wording
from autoresearchd.log.words import Basis, Reason, Status

MOST_CHARACTERS = 1000

_OF_WINNERS = {
    Status.HELD: "held: won, not merged yet",
    Status.REJECTED: "won, then rejected",
    Status.REVERTED: "merged, then reverted",
}
_PLAIN_LOSSES = (Reason.WORSE, Reason.NOT_BETTER)  # What `discard` means to the other tools.


def description(row: rows.Experiment) -> str:
    """Describe an experiment, as in `[held: won, not merged yet] cache the table`."""
    labels = [_outcome(row), _basis(row)]
    if row.exploratory:
        labels.append("exploratory")
    text = wording.title(row)
    if label := "; ".join(filter(None, labels)):
        text = f"[{label}] {text}"
    return one_line(text, MOST_CHARACTERS)


def _outcome(row: rows.Experiment) -> str:
    if row.status in (Status.ERROR, Status.FINDING):
        return f"{row.status}: {row.reason}"
    if row.status == Status.DISCARD and row.reason not in _PLAIN_LOSSES:
        return row.reason
    return _OF_WINNERS.get(row.status, "")


def _basis(row: rows.Experiment) -> str:
    if row.basis != Basis.MEASURED:
        return row.basis
    if row.judgement and not row.metric:
        return Basis.MODEL_JUDGED
    return ""
