"""The rows of the log. docs/log.md describes each.

Released logs must stay readable: give every new field a default, and never change what an old one means.
"""

from datetime import UTC, datetime
from typing import Any, Self

from msgspec import Struct, field, structs

from autoresearchd.state.text import one_line


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def describe(files: list[str]) -> str:
    """For a change whose agent gave no description."""
    return one_line("change " + ", ".join(files), 100) if files else ""


class Measurement(Struct, kw_only=True):
    name: str
    before: float
    after: float
    runs: int
    gain: float | None = None
    interval: tuple[float, float] | None = None
    unit: str = ""


class Row(Struct, kw_only=True, tag_field="type"):
    v: int = 1
    time: datetime = field(default_factory=now)
    project: str


class Start(Row, kw_only=True, tag="start"):
    id: int
    path: str = ""
    base: str = ""
    reserved_usd: float = 0.0
    idea: int | None = None
    review: bool = False  # Started by `auto_advance`, so its winner waits for the user.


class Outcome(Row, kw_only=True):
    id: int
    status: str
    reason: str = ""
    description: str = ""
    files: list[str] = []
    base: str = ""
    commit: str | None = None
    metric: Measurement | None = None
    cost_usd: float = 0.0
    duration_s: float = 0.0
    detail: str = ""
    notes: list[str] = []
    branch: str = ""
    segment: int = 0
    trees: str = ""
    change: str = ""
    guards: dict[str, float] = {}
    hypothesis: str = ""
    learned: str = ""
    next: str = ""
    question: str = ""
    idea: int | None = None
    review: bool = False
    revisits: int | None = None
    settings: list[str] = []  # For a sweep: fingerprints of the parameters' values before and after.

    @property
    def account(self) -> str:
        """The description, if it is the agent's own."""
        return "" if self.description == describe(self.files) else self.description

    @classmethod
    def of(cls, other: "Outcome", **changes: Any) -> Self:
        fields: dict[str, Any] = {**structs.asdict(other), "time": now(), **changes}
        return cls(**fields)


class Experiment(Outcome, kw_only=True, tag="experiment"):
    """Closes an experiment."""


class Landing(Outcome, kw_only=True, tag="landing"):
    """A winner and its verdict, on disk before any branch moves. For a held one, it replaces the earlier verdict."""


class Resolution(Row, kw_only=True, tag="resolution"):
    """Changes an experiment's outcome."""

    id: int
    status: str
    commit: str | None = None
    reason: str = ""
    detail: str = ""
    description: str = ""
    change: str = ""
    guards: dict[str, float] = {}


class Baseline(Row, kw_only=True, tag="baseline"):
    """A commit passed the checks and gave a reading in a fresh checkout."""

    path: str
    commit: str
    roots: list[str]
    segment: int
    commands: str
    frozen: str
    value: float
    unit: str = ""
    slow: bool = False
    pinned: list[str] = []
    leftovers: list[str] = []


class Readings(Row, kw_only=True, tag="readings"):
    """The numbers of one comparison, from which noise is learned, and how often the base failed in it."""

    segment: int
    series: str
    tree: str
    base: list[float]
    candidate: list[float]
    same: bool = False
    candidate_tree: str = ""
    seed: int = 0
    tries: int = 0
    failures: int = 0


class Block(Row, kw_only=True, tag="block"):
    """The project cannot run. It is tried again when `conditions` change; a row with no `detail` says so."""

    detail: str
    conditions: str = ""


class Request(Row, kw_only=True, tag="request"):
    """The user wants to accept, reject or revert an experiment. A resolution ends it, or a copy with `failure`."""

    id: int
    action: str
    failure: str = ""


class Answer(Row, kw_only=True, tag="answer"):
    choice: str
    folder: str | None = None


class Pause(Row, kw_only=True, tag="pause"):
    pass


class Resume(Row, kw_only=True, tag="resume"):
    renew: bool = False
    reset: bool = False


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
    status: str = "proposed"
    by: int | None = None  # The experiment whose agent proposed it. None: the user.


class Done(Row, kw_only=True, tag="done"):
    """The project has stopped at `commit`. That holds until a resume, or until `conditions` change."""

    detail: str
    commit: str
    conditions: str


class Observation(Row, kw_only=True, tag="observation"):
    """The branch of a done project, measured against the last commit at which a change was shown."""

    commit: str
    base: str
    outcome: str  # better, worse, same, failing, or unknown if the two cannot be compared.
    metric: Measurement | None = None
    loss: float = 0.0  # Since the best commit observed, as a fraction of that.
    detail: str = ""


class Suggestion(Row, kw_only=True, tag="suggestion"):
    """A reason to take up a done project again, and how many experiments `auto_advance` grants for it."""

    kind: str
    detail: str
    experiments: int = 0


Known = (Start | Experiment | Landing | Resolution | Baseline | Readings | Block | Done | Observation | Suggestion) | (
    Request | Answer | Pause | Resume | Steer | Reply | Advice | Idea
)

WON = ("keep", "held")
TAKEN_BACK = ("rejected", "reverted")
