"""The rows of the log. docs/log.md describes each.

Released logs must stay readable: give every new field a default, and never change what an old one means.
"""

from datetime import UTC, datetime
from typing import Any, Self

from msgspec import Struct, field, structs

from autoresearchd.base.text import one_line
from autoresearchd.log.words import (
    Action,
    Alarm,
    Basis,
    Choice,
    FindingStatus,
    IdeaStatus,
    Observed,
    Reason,
    Series,
    Status,
)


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

    @property
    def direction(self) -> str | None:
        """Which way was better at the time, where the numbers tell."""
        if not self.gain or self.after == self.before:
            return None
        return "higher" if (self.after > self.before) == (self.gain > 0) else "lower"


class Finding(Struct, kw_only=True):
    """A bug with its reproduction, or a security flaw with its place. One that is found again keeps its id."""

    id: int
    title: str
    reproduction: str = ""  # Its files are the experiment's patch.
    severity: str = ""
    category: str = ""
    scenario: str = ""
    file: str = ""
    line: int = 0
    quote: str = ""


class Vector(Struct, kw_only=True, frozen=True):
    """One line of attack for an audit to examine."""

    text: str
    owasp: str = ""
    stride: str = ""
    finding: int | None = None  # To look at again, as its file has changed.


class ThreatModel(Struct, kw_only=True):
    text: str
    vectors: list[Vector] = []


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
    repairs: int | None = None  # A finding.


class Outcome(Row, kw_only=True):
    id: int
    status: Status
    reason: Reason = Reason.NONE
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
    for_review: bool = False  # A winner that lands only on `accept`, whatever the config comes to say.
    revisits: int | None = None
    settings: list[str] = []  # For a sweep: fingerprints of the parameters' values before and after.
    mode: str = "improve"
    basis: Basis = Basis.MEASURED
    judgement: str = ""
    repairs: int | None = None
    findings: list[Finding] = []
    vector: Vector | None = None
    threat_model: ThreatModel | None = None
    exploratory: bool = False

    @property
    def account(self) -> str:
        """The description, if it is the agent's own."""
        return "" if self.description == describe(self.files) else self.description

    @property
    def gain(self) -> float | None:
        """Where a row has only the two readings, its reason gives the sign."""
        metric = self.metric
        if metric and metric.gain is None and metric.before and self.reason in ("improved", "worse"):
            return abs((metric.after - metric.before) / metric.before) * (-1 if self.reason == "worse" else 1)
        return metric.gain if metric else None

    @property
    def is_specification(self) -> bool:
        return self.exploratory and self.commit is not None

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
    status: Status
    commit: str | None = None
    reason: Reason = Reason.NONE
    detail: str = ""
    description: str = ""
    change: str = ""
    guards: dict[str, float] = {}
    by_user: bool = False  # The user put the change on the branch in a commit of their own.


class Baseline(Row, kw_only=True, tag="baseline"):
    """A commit was tried in a fresh checkout, and is fit to experiment on."""

    path: str
    commit: str
    roots: list[str]
    segment: int
    commands: str
    frozen: str
    value: float | None = None
    detail: str = ""  # The errors, where commands may fail.
    unit: str = ""
    slow: bool = False
    pinned: list[str] = []
    leftovers: list[str] = []


class Readings(Row, kw_only=True, tag="readings"):
    """The numbers of one comparison, from which noise is learned, and how often the base failed in it."""

    segment: int
    series: Series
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
    action: Action
    failure: str = ""


class Answer(Row, kw_only=True, tag="answer"):
    choice: Choice
    folder: str | None = None


class Pause(Row, kw_only=True, tag="pause"):
    pass


class Resume(Row, kw_only=True, tag="resume"):
    renew: bool = False
    reset: bool = False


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


class Done(Row, kw_only=True, tag="done"):
    """The project has stopped at `commit`. That holds until a resume, or until `conditions` change."""

    detail: str
    commit: str
    conditions: str


class Observation(Row, kw_only=True, tag="observation"):
    """The branch of a done project, measured against the last commit at which a change was shown."""

    commit: str
    base: str
    outcome: Observed
    metric: Measurement | None = None
    loss: float = 0.0  # Since the best commit observed, as a fraction of that.
    detail: str = ""


class Suggestion(Row, kw_only=True, tag="suggestion"):
    """A reason to take up a done project again, and how many experiments `auto_advance` grants for it."""

    kind: Alarm
    detail: str
    experiments: int = 0


class Audit(Row, kw_only=True, tag="audit"):
    """A security audit begins: of everything, or only of the `files` that changed `since` a commit."""

    commit: str
    since: str = ""
    files: list[str] = []
    rechecks: list[Vector] = []
    evaluation: str = ""  # Under another scope or goal, it says nothing.


class FindingUpdate(Row, kw_only=True, tag="finding"):
    """A finding is `open` at another place, or `fixed`, or `dismissed` by the user."""

    id: int
    status: FindingStatus
    file: str = ""
    line: int = 0


class Imported(Row, kw_only=True, tag="imported"):
    """A run from another tool's log. It is hearsay: no experiment, and no verdict or count rests on it."""

    key: str  # The same whenever this run is read.
    source: str
    run: int
    status: str
    basis: str = "unverified"
    description: str = ""
    commit: str = ""
    metric_name: str = ""
    value: float | None = None
    unit: str = ""
    direction: str = ""
    baseline: float | None = None  # Of its segment in that log.
    ran: datetime | None = None
    hypothesis: str = ""
    learned: str = ""
    next: str = ""


_Work = Start | Experiment | Landing | Resolution | Baseline | Readings | Block | Done
_Watching = Observation | Suggestion | Audit | FindingUpdate
_Steering = Request | Answer | Pause | Resume | Clear | Steer | Reply | Advice | Idea
Known = _Work | _Watching | _Steering | Imported

WON = ("keep", "held")
TAKEN_BACK = ("rejected", "reverted")
VOTES = 4  # That a model-judged winner needs, of as many. A judge that tosses a coin gives them once in 16.
RESULTS = ("confirmed", "disproven", "inconclusive")
