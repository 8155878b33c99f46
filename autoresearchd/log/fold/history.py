"""The fold over the log: everything the program knows of the past, in a size that does not grow with it."""

from datetime import date, datetime
from itertools import takewhile
from typing import TypeVar

from msgspec import Struct, field, structs

from autoresearchd.log import rows
from autoresearchd.log.fold.dialogue import Dialogue
from autoresearchd.log.fold.findings import Findings
from autoresearchd.log.fold.ideas import Idea, Ideas
from autoresearchd.log.fold.memory import Memory
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.fold.watch import Watch
from autoresearchd.log.words import Reason, Status

RECENT = 30
FINGERPRINTS = 200
DAYS = 62
IMPORTED = 100

_MEASURED_LOSSES = ("worse", "not_better", "guard_failed", "holdout_failed")
_NOT_THE_PROJECTS_DOING = ("interrupted", "rate_limited")

T = TypeVar("T")


class Day(Struct):
    spent_usd: float = 0.0
    experiments: int = 0
    won: int = 0
    errors: int = 0  # And findings: neither could have won.


class Allowance(Struct):
    """What the stop rules count."""

    since: datetime | None = None
    experiments: int = 0
    without_gain: int = 0


class Past(Struct):
    """One project's history."""

    path: str = ""
    last_id: int = 0
    turn: int = 0  # The place of its last experiment among those of all projects.
    logged: int = 0  # Rows.
    experiments: int = 0
    kept: int = 0
    spent_usd: float = 0.0
    last_gain: datetime | None = None  # Or when the work began.
    open: dict[int, rows.Start] = {}
    landing: rows.Landing | None = None  # The verdict of the open experiment, once it has won.
    held: list[rows.Experiment] = []
    requests: list[rows.Request] = []
    recent: list[rows.Experiment] = []
    wins: list[rows.Experiment] = []
    refused: dict[int, str] = {}  # The fingerprint of each change that the user rejected or reverted.
    guards: dict[str, float] = {}  # Per guard, the factor by which our merges have changed it.
    segment: Segment = field(default_factory=Segment)
    allowance: Allowance = field(default_factory=Allowance)
    streak: int = 0
    streak_files: list[str] = []
    agent_errors: int = 0
    block: rows.Block | None = None
    paused: str = ""
    time_factor: int = 1
    narrowed: str | None = None
    done: rows.Done | None = None
    memory: Memory = field(default_factory=Memory)
    ideas: Ideas = field(default_factory=Ideas)
    dialogue: Dialogue = field(default_factory=Dialogue)
    watch: Watch = field(default_factory=Watch)
    findings: Findings = field(default_factory=Findings)
    specifications: int = 0  # Variants tried under `integrity: exploratory`.
    imported: list[rows.Imported] = []  # The last runs of other tools that tried something.

    @property
    def is_resting(self) -> bool:
        """Whether it is paused or blocked, so that nothing happens unless the user asks for it."""
        return bool(self.paused or self.block)

    def taken_back(self, fingerprint: str) -> list[int]:
        """The experiments with this fingerprint that the user has rejected or reverted, newest first."""
        return [number for number, change in reversed(self.refused.items()) if change == fingerprint]

    def undone_with_git(self, trees: str) -> list[int]:
        """The merged experiments of this very comparison. If it comes up again, the user has undone them."""
        return [row.id for row in self.wins if row.status == Status.KEEP and row.trees == trees]

    def waiting_ideas(self) -> list[Idea]:
        """An agent's idea that has failed meanwhile, in another's name, waits for a win to change its ground."""
        return [idea for idea in self.ideas.having("proposed") if not (idea.by and self.memory.is_dead_end(idea.text))]

    def agent_failures(self) -> list[rows.Experiment]:
        """The latest experiments, newest first, as far back as the agent failed in each."""
        failed = list(takewhile(lambda row: row.reason in ("agent_error", "rate_limited"), reversed(self.recent)))
        was_resumed = failed and failed[0].reason == "agent_error" and not self.agent_errors
        return [] if was_resumed else failed

    def apply(self, row: rows.Known) -> None:
        self.logged += 1
        match row:
            case rows.Start():
                self._start(row)
            case rows.Experiment():
                self._close(row)
            case rows.Landing():
                self._land(row)
            case rows.Resolution():
                self._resolve(row)
            case rows.Baseline():
                self._prove(row)
            case rows.Readings():
                self.segment.learn(row)
            case rows.Block():
                self.block, self.agent_errors = row if row.detail else None, 0
            case rows.Request():
                self.requests = [each for each in self.requests if each.id != row.id] + ([] if row.failure else [row])
            case rows.Answer():
                self._answer(row)
            case rows.Pause():
                self.paused = "paused by you"
            case rows.Resume():
                self._resume(row)
            case rows.Clear():
                self._clear()
            case rows.Steer():
                self.dialogue.steer(row)
            case rows.Reply():
                self.dialogue.reply(row)
            case rows.Advice():
                self.dialogue.advice = row.text
            case rows.Idea():
                self.ideas.put(row)
            case rows.Done():
                self.done, self.last_gain = row, self.last_gain or row.time
                self.watch.begin(row)
                self.findings.finish()
            case rows.Observation():
                self.last_gain = row.time if row.outcome == "better" else self.last_gain
                self.segment.latest = row.metric.after if row.metric else self.segment.latest
                self.watch.observe(row)
            case rows.Suggestion():
                self.watch.suggest(row)
            case rows.Audit():
                self.findings.begin(row)
            case rows.FindingUpdate():
                self.findings.update(row)
            case rows.Imported() if row.description and row.status not in ("baseline", "no_change"):
                _push(self.imported, row, IMPORTED)

    def _start(self, row: rows.Start) -> None:
        self.open[row.id], self.path, self.block = row, row.path, None
        self.last_id, self.last_gain = max(self.last_id, row.id), self.last_gain or row.time
        self.allowance.since = self.allowance.since or row.time
        self.ideas.select(row)
        if self.watch.seen and not (row.review or row.repairs):
            self.done, self.watch = None, Watch()

    def _close(self, row: rows.Experiment) -> None:
        start = self.open.pop(row.id, row)
        self.ideas.judge(start.idea, row)
        is_gain = self.findings.close(row) or row.status in rows.WON
        self.memory.close(row, is_gain=is_gain)
        self.specifications += row.is_specification
        self.dialogue.close(row)
        self.spent_usd += max(row.cost_usd, 0.0)
        self.landing, self.last_id = None, max(self.last_id, row.id)
        self.experiments += 1
        _push(self.recent, row, RECENT)
        if row.reason in _NOT_THE_PROJECTS_DOING:
            self._count_interruption(start, row)
            return
        self.agent_errors = self.agent_errors + 1 if row.reason == "agent_error" else 0
        if row.review:
            self.watch.granted = max(self.watch.granted - 1, 0)
        elif not row.repairs:
            self._count(row, is_gain=is_gain)
        if len(row.settings) == 2 and row.status != "error":
            self.segment.note_settings(*row.settings, won=row.status in rows.WON)
        if row.reason == "flaky":  # The base may have stopped passing altogether.
            self.segment.proved = {}
        if row.reason in _MEASURED_LOSSES:
            _push(self.segment.losses, row.trees, FINGERPRINTS)
        if row.status in rows.WON:
            self._win(row)

    def _count_interruption(self, start: rows.Start | rows.Experiment, row: rows.Experiment) -> None:
        """One that cost money counts towards the stop rules, or a worker that is killed each time would spend on."""
        if row.cost_usd <= 0 or start.repairs:
            return
        if start.review:
            self.watch.granted = max(self.watch.granted - 1, 0)
            return
        self.allowance.experiments += 1
        if row.reason == Reason.INTERRUPTED:  # A used-up plan is waited out, and is no failure.
            self.allowance.without_gain += 1

    def _count(self, row: rows.Experiment, *, is_gain: bool) -> None:
        """Towards the stop rules and the stuck rule."""
        self.allowance.experiments += 1
        self.allowance.without_gain = 0 if is_gain else self.allowance.without_gain + 1
        if row.status != "error":
            failed = sorted(row.files) if row.status == "discard" else []
            self.streak = (self.streak + 1 if failed == self.streak_files else 1) if failed else 0
            self.streak_files = failed

    def _win(self, row: rows.Experiment) -> None:
        _push(self.wins, row, RECENT)
        self.last_gain = row.time
        if row.metric and row.segment:
            self.segment.latest = row.metric.after
        if row.status == "held":
            self.held.append(row)
        else:
            self._merge(row.guards, 1)

    def _merge(self, guards: dict[str, float], sign: int) -> None:
        self.kept += sign
        for name, factor in guards.items():
            self.guards[name] = self.guards.get(name, 1.0) * (factor if sign > 0 else 1 / (factor or 1))

    def _land(self, row: rows.Landing) -> None:
        if row.segment:  # A win in another mode than the project's has none, and proves nothing for it.
            self.segment.note_proved(row.commit or "", row.metric.after if row.metric else None)
        if row.id in self.open:
            self.landing = row
            return
        if row.metric and row.id in self.memory.gains:
            self.memory.gains[row.id] = row.metric
        for kind in (self.held, self.wins, self.recent):
            kind[:] = [rows.Experiment.of(row, time=each.time) if each.id == row.id else each for each in kind]

    def _resolve(self, row: rows.Resolution) -> None:
        before = next((each for each in (*self.held, *self.recent, *self.wins) if each.id == row.id), None)
        before = before or _forgotten(row)
        self.memory.resolve(before, resolved(before, row))
        self.findings.follow_repair(row.id, row.status)
        self.ideas.judge(before.idea, resolved(before, row))
        self.held = [each for each in self.held if each.id != row.id]
        self.requests = [each for each in self.requests if each.id != row.id]
        if (row.status == "keep") != (before.status == "keep"):
            self._merge(before.guards, 1 if row.status == "keep" else -1)
        if row.status != "keep":
            self.segment.latest = None
            if not (before.review or before.repairs):  # It may have been what reached the target.
                self.done, self.watch = None, Watch()
        if row.status in rows.TAKEN_BACK and row.change:
            self.refused = dict([*self.refused.items(), (row.id, row.change)][-FINGERPRINTS:])
        self.recent, self.wins = ([resolved(each, row) for each in kind] for kind in (self.recent, self.wins))

    def _prove(self, row: rows.Baseline) -> None:
        if self.segment.baseline is None or self.segment.baseline.segment != row.segment:
            self.segment = Segment(first=row.value)
            self.done = self.done if self.watch.granted else None
        self.path, self.block = row.path, None
        self.segment.baseline, self.segment.latest = row, row.value
        self.segment.note_proved(row.commit, row.value)

    def _answer(self, row: rows.Answer) -> None:
        self.streak, self.streak_files = 0, []
        if row.choice == "more-time":
            self.time_factor = min(self.time_factor * 2, 1024)
        elif row.choice == "narrow":
            self.narrowed = row.folder
        elif row.choice == "skip":
            self.paused = "skipped for now"

    def _clear(self) -> None:
        old = self.segment.baseline
        self.segment = Segment(baseline=old and structs.replace(old, commands=""))
        self.memory = Memory(outcomes=self.memory.outcomes, gains=self.memory.gains)
        self.streak, self.streak_files = 0, []
        self.allowance, self.done, self.watch, self.imported = Allowance(), None, Watch(), []

    def _resume(self, row: rows.Resume) -> None:
        self.paused, self.block, self.agent_errors = "", None, 0
        if row.renew:
            self.allowance, self.segment.latest, self.done, self.watch = Allowance(), None, None, Watch()
        if row.reset:
            self.time_factor, self.narrowed = 1, None


class History(Struct):
    projects: dict[str, Past] = {}
    turns: int = 0
    days: dict[date, Day] = {}  # By the local date on which each experiment started.

    def of(self, project: str) -> Past:
        return self.projects.get(project) or Past()

    def today(self) -> Day:
        return self.days.get(date.today()) or Day()

    def reserved_usd(self) -> float:
        starts = (start for past in self.projects.values() for start in past.open.values())
        return sum((start.reserved_usd for start in starts if _day(start.time) == date.today()), 0.0)

    def apply(self, row: rows.Known) -> None:
        if row.project not in self.projects:
            self.projects[row.project] = Past()
        past = self.projects[row.project]
        if isinstance(row, rows.Start):
            self.turns = past.turn = self.turns + 1
        elif isinstance(row, rows.Experiment):
            self._settle(row, _day(past.open.get(row.id, row).time))
        past.apply(row)

    def _settle(self, row: rows.Experiment, started: date) -> None:
        day = self.days.setdefault(started, Day())
        day.spent_usd += max(row.cost_usd, 0.0)
        day.experiments += 1
        day.won += row.status in rows.WON
        day.errors += row.status in ("error", "finding")
        if len(self.days) > DAYS:
            del self.days[min(self.days)]


def resolved(experiment: rows.Experiment, resolution: rows.Resolution) -> rows.Experiment:
    """An experiment as it stands after a resolution. One that is about another experiment changes nothing."""
    if (experiment.project, experiment.id) != (resolution.project, resolution.id):
        return experiment
    return rows.Experiment.of(
        experiment,
        time=experiment.time,
        status=resolution.status,
        reason=resolution.reason or experiment.reason,
        detail=resolution.detail,
        commit=resolution.commit if resolution.status == "keep" else experiment.commit,
    )


def _forgotten(row: rows.Resolution) -> rows.Experiment:
    """Stands for an experiment that is too old to be in the fold."""
    status = Status.KEEP if row.status == Status.REVERTED else Status.HELD
    return rows.Experiment(
        project=row.project, id=row.id, status=status, description=row.description, guards=row.guards
    )


def _day(time: datetime) -> date:
    return time.astimezone().date()


def _push(items: list[T], item: T, most: int) -> None:
    items.append(item)
    del items[:-most]
