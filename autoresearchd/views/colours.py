"""The colours of the words for statuses, states and severities."""

from autoresearchd.log.situation import State
from autoresearchd.log.words import IdeaStatus, Status

# A word has the same colour wherever it appears: an idea that is `rejected` looks like an experiment that is.
_COLOURS: dict[str, str] = {
    Status.KEEP: "bold green",
    Status.HELD: "cyan",
    Status.DISCARD: "dim",
    Status.ERROR: "red",
    Status.FINDING: "yellow",
    Status.REJECTED: "magenta",
    Status.REVERTED: "magenta",
    State.EDITING: "green",
    State.MEASURING: "green",
    State.WAITING: "yellow",
    State.STUCK: "bold yellow",
    State.PAUSED: "cyan",
    State.BLOCKED: "bold red",
    State.DONE: "blue",
    State.IDLE: "dim",
    IdeaStatus.SELECTED: "green",
    IdeaStatus.ACCEPTED: "bold green",
    IdeaStatus.PARKED: "cyan",
    IdeaStatus.TRIED: "dim",
    "critical": "bold red",
    "high": "red",
    "medium": "yellow",
}


def of(word: str, default: str = "") -> str:
    return _COLOURS.get(word, default)
