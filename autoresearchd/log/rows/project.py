"""The rows about a project as a whole: whether it can run, how noisy it is, and what happens once it is done."""

# ruff: noqa: RUF012  # msgspec copies an empty default for each row. Ruff cannot see that `Row` is a Struct.

from datetime import datetime

from autoresearchd.config.choices import Suite
from autoresearchd.log.rows.experiments import Measurement
from autoresearchd.log.rows.row import Row
from autoresearchd.log.words import Alarm, Observed, Pairing, Series


class Baseline(Row, kw_only=True, tag="baseline"):
    """A commit was tried in a fresh worktree, and is fit to experiment on."""

    path: str
    commit: str
    roots: list[str]
    segment: int
    commands: str
    frozen: str
    value: float | None = None
    detail: str = ""  # The errors, where commands may fail.
    errors_digest: str = ""  # Of those errors, if there are any.
    unit: str = ""
    heading: str | None = None  # For a `pattern` that finds no unit: those that stand near it. None if not known.
    suite: Suite = Suite.NONE
    benchmarks: dict[str, str] = {}  # Those of the suite, with their units.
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


class Calibration(Row, kw_only=True, tag="calibration"):
    """Two checkouts of one commit were compared, to choose how to pair runs and to see how noisy pairs are."""

    segment: int
    commit: str
    pairing: Pairing
    spread: float  # The standard deviation of one pair's gain.
    spread_in_turn: float
    pair_seconds: float
    asked: str = "auto"  # The config's `metric.pairing`.
    is_timing: bool = True  # The metric is a time or a rate, for all that was seen.
    detail: str = ""  # Why the sides do not run together.


class Block(Row, kw_only=True, tag="block"):
    """The project cannot run. It is tried again when `conditions` change; a row with no `detail` says so."""

    detail: str
    conditions: str = ""
    until: datetime | None = None  # For a cause that may pass by itself: when it is tried again in any case.


class Tear(Row, kw_only=True, tag="tear"):
    """A landing has left a checkout untidy, and `command` puts that right. A row with no `detail` says it is over."""

    detail: str = ""
    command: str = ""
    folder: str = ""
    files: list[str] = []
    stamp: str = ""  # A digest of how they were left.


class Charge(Row, kw_only=True, tag="charge"):
    """Money that is spent outside an experiment. A negative one gives back what was not needed."""

    usd: float


class Done(Row, kw_only=True, tag="done"):
    """The project has stopped at `commit`. That holds until a resume, or until `conditions` change."""

    detail: str
    commit: str
    conditions: str
    for_now: bool = False  # It has only run out of work. A row with no `detail` says that there is more.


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
