"""A project's situation: the state that `status` shows for it, and why it is in that state."""

from msgspec import Struct

from autoresearchd.log.words import Word


class State(Word):
    IDLE = "idle"
    EDITING = "editing"
    MEASURING = "measuring"
    WAITING = "waiting"
    PAUSED = "paused"
    BLOCKED = "blocked"
    STUCK = "stuck"
    DONE = "done"

    @property
    def is_resumable(self) -> bool:
        """Whether `resume` is what moves a project on from this state."""
        return self in (State.PAUSED, State.BLOCKED, State.DONE)


class Situation(Struct, frozen=True):
    state: State
    detail: str = ""
    command: str = ""  # What the user can run to move the project on.
    summary: str = ""  # For a project that is done: what came of it.
