"""What the log says of one project, and the questions that can be asked of it."""

from datetime import datetime

from msgspec import Struct, field

from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.fold.dialogue import Dialogue
from autoresearchd.log.fold.findings import Findings
from autoresearchd.log.fold.frictions import Frictions
from autoresearchd.log.fold.ideas import Idea, Ideas
from autoresearchd.log.fold.memory import Memory
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.fold.undecided import Undecided
from autoresearchd.log.fold.watch import Watch
from autoresearchd.log.words import Action, IdeaStatus, Reason, Status

MOST_RECENT = 30  # Experiments, and as many wins.

_MOST_COUNTED = 1000  # Changes in `times_measured`.
_AGENT_FAILED = (Reason.AGENT_ERROR, Reason.RATE_LIMITED)


class Allowance(Struct):
    """What the stop rules count."""

    since: datetime | None = None
    experiments: int = 0
    without_gain: int = 0


class Past(Struct):
    """One project's history. Lists have the oldest first."""

    path: str = ""
    last_id: int = 0
    turn: int = 0  # The place of its last experiment among those of all projects.
    logged: int = 0  # Rows.
    experiments: int = 0
    kept: int = 0
    spent_usd: float = 0.0
    last_gain: datetime | None = None  # Or when the work began.

    open: dict[int, rows.Start] = {}  # Experiments that have started and not closed.
    landing: rows.Landing | None = None  # The verdict of the open experiment, once it has won.
    held: list[rows.Experiment] = []
    on_own_branch: dict[int, str] = {}  # Under `merge: branch`, the commit of each winner that is only there.
    rebase: rows.Rebase | None = None  # The last of that branch.
    tear: rows.Tear | None = None
    requests: list[rows.Request] = []  # Those that are still to be carried out.
    recent: list[rows.Experiment] = []
    wins: list[rows.Experiment] = []  # The recent ones, also if they have been taken back since.
    refused: dict[int, str] = {}  # The fingerprint of each change that the user rejected or reverted.
    times_measured: dict[str, int] = {}  # For each fingerprint, how often its change was measured and not kept.
    undecided: Undecided = field(default_factory=Undecided)
    guards: dict[str, float] = {}  # Per guard, the factor by which our merges have changed it.
    segment: Segment = field(default_factory=Segment)

    allowance: Allowance = field(default_factory=Allowance)
    streak: int = 0  # Discards in a row that all changed `streak_files`.
    streak_files: list[str] = []
    agent_errors: int = 0  # In a row, since the last block or resume.
    block: rows.Block | None = None
    paused: str = ""  # Why, in words for the user.
    time_factor: int = 1  # The time limit is multiplied by it, after answers of `more-time`.
    narrowed: str | None = None  # The folder of the last answer of `narrow`.
    done: rows.Done | None = None

    memory: Memory = field(default_factory=Memory)
    ideas: Ideas = field(default_factory=Ideas)
    dialogue: Dialogue = field(default_factory=Dialogue)
    watch: Watch = field(default_factory=Watch)
    findings: Findings = field(default_factory=Findings)
    frictions: Frictions = field(default_factory=Frictions)
    specifications: int = 0  # Variants tried under `integrity: exploratory`.
    imported: list[rows.Imported] = []  # The last runs of other tools that tried something.

    @property
    def is_resting(self) -> bool:
        """Whether it is paused or blocked, so that nothing happens unless the user asks for it."""
        return bool(self.paused or self.block)

    def taken_back(self, fingerprint: str) -> list[int]:
        """List the experiments with this fingerprint that the user has rejected or reverted, newest first."""
        return [number for number, change in reversed(self.refused.items()) if change == fingerprint]

    def undone_with_git(self, trees: str) -> list[int]:
        """List the merged experiments of this very comparison. If it comes up again, the user has undone them."""
        return [row.id for row in self.wins if row.status == Status.KEEP and row.trees == trees]

    def set_aside(self) -> list[rows.Experiment]:
        """List the recent winners that could not stay on our branch, and that have not been tried again."""
        tried_again = {row.revisits for row in self.recent}
        return [row for row in self.recent if row.is_set_aside and row.id not in tried_again]

    def retries_asked_for(self) -> list[int]:
        """List the experiments that the user wants retried, and whose retries have not started."""
        return [request.id for request in self.requests if request.action == Action.RETRY]

    def waiting_ideas(self) -> list[Idea]:
        """List the ideas that can be tried now, the user's first."""
        return [idea for idea in self.ideas.having(IdeaStatus.PROPOSED) if self._is_worth_trying(idea)]

    def agent_failures(self) -> list[rows.Experiment]:
        """List the latest experiments, newest first, as far back as the agent failed in each."""
        failures = []
        for row in reversed(self.recent):
            if row.reason in _AGENT_FAILED:
                failures.append(row)
            elif not row.retry:  # That may have run no agent at all.
                break
        if failures and failures[0].reason == Reason.AGENT_ERROR and not self.agent_errors:
            return []  # The project has been resumed since.
        return failures

    def note_verdict(self, row: rows.Experiment) -> None:
        """Keep what bears on the next try of the same change."""
        self.undecided.close(row, self.segment.calibration)
        if row.change and row.is_measured_loss:
            self.times_measured[row.change] = self.times_measured.pop(row.change, 0) + 1  # It is now the last.
            bounded.trim(self.times_measured, _MOST_COUNTED)

    def drop_request(self, number: int) -> None:
        self.requests = [waiting for waiting in self.requests if waiting.id != number]

    def reopen(self) -> None:
        """Forget that the project was done, and what watching has seen since."""
        self.done = None
        self.watch = Watch()

    def end_streak(self) -> None:
        self.streak = 0
        self.streak_files = []

    def _is_worth_trying(self, idea: Idea) -> bool:
        """The user's idea always is. An agent's is not if another experiment has failed with it meanwhile."""
        return not idea.by or not self.memory.is_dead_end(idea.text)
