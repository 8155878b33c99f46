"""The rows by which the user, and hooks, tell a project what to do."""

from autoresearchd.log.rows.row import Row
from autoresearchd.log.words import Action, Choice, IdeaStatus


class Request(Row, kw_only=True, tag="request"):
    """The user wants to accept, reject, revert or retry an experiment.

    A resolution ends it, or the start of the retry, or a copy with `failure`.
    """

    id: int
    action: Action
    failure: str = ""


class Answer(Row, kw_only=True, tag="answer"):
    """The user's answer to a project that is stuck."""

    choice: Choice
    folder: str | None = None


class Pause(Row, kw_only=True, tag="pause"):
    """No experiment starts until the user resumes the project."""


class Resume(Row, kw_only=True, tag="resume"):
    """Lifts a pause or a block."""

    renew: bool = False  # The stop rules count afresh.
    reset: bool = False  # Earlier answers of `more-time` and `narrow` no longer hold.


class Clear(Row, kw_only=True, tag="clear"):
    """The next experiment begins a new segment, and its prompt tells of no earlier failure."""


class Steer(Row, kw_only=True, tag="steer"):
    """Adds to what every prompt says. No text clears it all."""

    text: str


class Reply(Row, kw_only=True, tag="reply"):
    """The user's answer to the question of experiment `id`."""

    id: int
    text: str


class Advice(Row, kw_only=True, tag="advice"):
    """What the `after` hook printed, for the next prompt."""

    text: str


class Idea(Row, kw_only=True, tag="idea"):
    """An idea is proposed, or the user changes its status. Experiments change it by their own rows."""

    id: int
    text: str
    status: IdeaStatus = IdeaStatus.PROPOSED
    by: int | None = None  # The experiment whose agent proposed it. None: the user.
    source: str = ""  # The file of another tool, if that has it as done or failed.
