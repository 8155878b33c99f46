"""The rows that open an experiment, close it, and later change its outcome."""

# ruff: noqa: RUF012  # msgspec copies an empty default for each row. Ruff cannot see that `Row` is a Struct.

import math
from typing import Any, Self

from msgspec import Struct, structs

from autoresearchd.base.text import one_line
from autoresearchd.log.rows.findings import Finding, ThreatModel, Vector
from autoresearchd.log.rows.row import Row, now
from autoresearchd.log.words import Basis, Pairing, Reason, Retry, Status
from autoresearchd.stats.comparison import Direction

VOTES = 4  # A model-judged winner needs them all. A judge that tosses a coin gives them once in 16.

_LONGEST_MADE_UP_DESCRIPTION = 100


class Benchmark(Struct, kw_only=True, omit_defaults=True):
    """One benchmark of a suite, on the base and on the candidate."""

    name: str
    before: float
    after: float
    unit: str
    gain: float | None
    interval: tuple[float, float] | None
    memory_before: float | None = None  # In bytes, where the tool gives it.
    memory_after: float | None = None

    @property
    def least_change(self) -> float:
        """How far its interval lies from no change. It is negative if the interval includes that."""
        if self.interval is None:
            return -math.inf
        low, high = self.interval
        return max(low, -high)


class Measurement(Struct, kw_only=True):
    """A metric on the base and on the candidate. A positive `gain` is a change for the better."""

    name: str
    before: float
    after: float
    runs: int
    gain: float | None = None
    interval: tuple[float, float] | None = None
    unit: str = ""
    pairing: Pairing = Pairing.IN_TURN
    spread: float | None = None  # The standard deviation of one pair's gain.
    benchmarks: list[Benchmark] = []  # Of a suite. The other figures are then those of its geometric mean.

    def as_suite(self) -> "Measurement":
        """The measurement as a suite, for a table. A single metric becomes a suite of one."""
        if self.benchmarks:
            return self
        only = Benchmark(
            name=self.name, before=self.before, after=self.after, unit=self.unit, gain=self.gain, interval=self.interval
        )
        return structs.replace(self, benchmarks=[only])

    @property
    def direction(self) -> Direction | None:
        """Which way was better when this was measured, or None if the numbers do not tell."""
        if not self.gain or self.after == self.before:
            return None
        has_risen = self.after > self.before
        has_gained = self.gain > 0
        if has_risen == has_gained:
            return Direction.HIGHER
        return Direction.LOWER


class Probed(Struct, kw_only=True):
    """What a probe has shown of a winner."""

    inputs: int  # On which old and new code gave the same output.
    reached: float | None = None  # The share of `changed_lines` that ran. None where that cannot be measured.
    changed_lines: int = 0  # Those that can run.

    @classmethod
    def of(cls, inputs: int, lines_run: int, changed_lines: int) -> Self:
        if not changed_lines:
            return cls(inputs=inputs)
        return cls(inputs=inputs, reached=lines_run / changed_lines, changed_lines=changed_lines)


class Start(Row, kw_only=True, tag="start"):
    """Opens an experiment, and reserves the money for it."""

    id: int
    path: str = ""
    base: str = ""
    reserved_usd: float = 0.0
    mode: str = "improve"
    friction: str = ""
    exploratory: bool = False
    idea: int | None = None
    review: bool = False  # Started by `auto_advance`, so its winner waits for the user.
    repairs: int | None = None  # The finding that it sets out to repair.
    retry: Retry | None = None  # Set if it has no author, and judges the patch of `revisits` again.
    revisits: int | None = None


class Outcome(Row, kw_only=True):
    """All that the log keeps of how an experiment ended."""

    id: int
    status: Status
    reason: Reason = Reason.NONE
    description: str = ""
    files: list[str] = []
    base: str = ""
    commit: str | None = None
    metric: Measurement | None = None
    model: str = ""
    cost_usd: float = 0.0
    duration_s: float = 0.0
    detail: str = ""
    notes: list[str] = []
    branch: str = ""
    bound_for: str = ""  # Under `merge: branch`: the user's branch, until the winner has arrived there.
    by_user: bool = False  # Its status comes from what the user has done with git.
    segment: int = 0
    trees: str = ""  # Identifies the comparison: the trees of the base and the candidate.
    change: str = ""  # The fingerprint of the change.
    guards: dict[str, float] = {}
    rounds: int = 0  # The versions that were measured.
    has_won_round: bool = False  # It was interrupted after a version had won. Its saved patch is that version.
    probe: Probed | None = None
    not_probed: str = ""  # Why not, if it should have been.
    is_approved: bool = False  # The critic has read its diff, and let it pass.
    hypothesis: str = ""
    learned: str = ""
    next: str = ""
    question: str = ""
    idea: int | None = None
    review: bool = False
    for_review: bool = False  # A winner that lands only on `accept`, whatever the config comes to say.
    revisits: int | None = None
    retry: Retry | None = None  # Set if it had no author, and judged the patch of `revisits` again.
    settings: list[str] = []  # For a sweep: fingerprints of the parameters' values before and after.
    mode: str = "improve"
    basis: Basis = Basis.MEASURED
    judgement: str = ""
    friction: str = ""  # The key of the one that it set out to prevent.
    tokens_added: int | None = None  # To every session, by a change of Claude's config. An estimate.
    repairs: int | None = None
    findings: list[Finding] = []
    vector: Vector | None = None
    threat_model: ThreatModel | None = None
    exploratory: bool = False

    @property
    def account(self) -> str:
        """The description if it is the agent's own, and nothing if it was made up."""
        if self.description == describe(self.files):
            return ""
        return self.description

    @property
    def gain(self) -> float | None:
        """The measured gain. Where a row has only the two readings, its reason gives the sign."""
        metric = self.metric
        if metric is None:
            return None
        if metric.gain is not None or not metric.before:
            return metric.gain
        size = abs((metric.after - metric.before) / metric.before)
        if self.reason == Reason.IMPROVED:
            return size
        if self.reason == Reason.WORSE:
            return -size
        return None

    @property
    def is_waiting(self) -> bool:
        """Whether it has won and has yet to reach the user's branch: it is held, or only on a branch of ours."""
        return self.status == Status.HELD or (self.status == Status.KEEP and bool(self.bound_for))

    @property
    def is_set_aside(self) -> bool:
        """Whether it has won, and could not stay on our branch when that followed the user's."""
        return self.status == Status.DISCARD and bool(self.bound_for)

    @property
    def is_measured_loss(self) -> bool:
        """Whether its change had a chance to win by luck, and is not kept."""
        return self.metric is not None and not self.status.is_win

    @property
    def is_specification(self) -> bool:
        """Whether this is one of the variants that were tried under `integrity: exploratory`."""
        return self.exploratory and self.commit is not None

    @classmethod
    def of(cls, other: "Outcome", **changes: Any) -> Self:
        """Copy another outcome into a row of this type. Its time is now, unless `changes` give one."""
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
    by_user: bool = False  # The user, with git, put the change on the branch or took it off.
    branch: str = ""  # Set, with `bound_for`, if the winner has changed branches.
    bound_for: str = ""
    was: Status | None = None


class Rebase(Row, kw_only=True, tag="rebase"):
    """The branch of ours is about to move from `old` to `commit`, which is the user's `base` with winners on it."""

    branch: str
    old: str
    base: str
    commit: str


def resolved(experiment: Experiment, resolution: Resolution) -> Experiment:
    """Give an experiment as it is after a resolution. One that is about another experiment changes nothing."""
    if experiment.id != resolution.id or experiment.project != resolution.project:
        return experiment
    commit = experiment.commit
    if resolution.status == Status.KEEP:
        commit = resolution.commit
    if resolution.branch:
        experiment = structs.replace(experiment, branch=resolution.branch, bound_for=resolution.bound_for)
    return structs.replace(
        experiment,
        by_user=resolution.by_user,
        status=resolution.status,
        reason=resolution.reason or experiment.reason,
        detail=resolution.detail,
        commit=commit,
    )


def describe(files: list[str]) -> str:
    """Make up a description for a change whose agent gave none."""
    if not files:
        return ""
    return one_line("change " + ", ".join(files), _LONGEST_MADE_UP_DESCRIPTION)
