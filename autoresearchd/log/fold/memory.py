"""What a project's experiments have taught, folded into a size that does not grow."""

from collections.abc import Collection

from msgspec import Struct

from autoresearchd.base.text import one_line
from autoresearchd.log import likeness, rows
from autoresearchd.log.words import Status

LESSONS = 200
FILES = 200
GAINS = 500
PLATEAU = 5

_NEAR_MISSES = ("not_better", "guard_failed")


class Lesson(Struct):
    """An experiment that lost, that the user took back, or that only examined something."""

    id: int
    status: str
    reason: str
    description: str
    account: str
    files: list[str]
    change: str
    why: str
    learned: str
    gain: float | None
    segment: int


class Tally(Struct):
    tried: int = 0
    won: int = 0
    last_win: int = 0


class Memory(Struct):
    lessons: list[Lesson] = []
    outcomes: dict[str, int] = {}  # By `outcome`.
    files: dict[str, Tally] = {}
    gains: dict[int, rows.Measurement] = {}  # Of the last winners that stand.
    last_win: int = 0
    since_win: int = 0  # Experiments, not counting errors.
    hypotheses: list[tuple[int, str]] = []  # Of the last four of those.

    def close(self, row: rows.Experiment, *, is_gain: bool) -> None:
        self._count(outcome(row.status, row.reason), 1)
        if row.status == "error":
            return
        self._tally(row)
        if row.status in rows.WON:
            self.last_win = row.id
            if row.metric:
                self.gains[row.id] = row.metric
            if len(self.gains) > GAINS:
                del self.gains[next(iter(self.gains))]
            self.lessons = [each for each in self.lessons if each.id != row.revisits]
        else:
            self.since_win += 1
            self.hypotheses = [*self.hypotheses[-3:], (row.id, row.hypothesis or row.account)]
            self._learn(row)
        if is_gain or row.vector or row.threat_model:  # An audit is not steered by its luck.
            self.since_win, self.hypotheses = 0, []

    def resolve(self, before: rows.Experiment, after: rows.Experiment) -> None:
        self._count(outcome(before.status, before.reason), -1)
        self._count(outcome(after.status, after.reason), 1)
        if after.status not in rows.WON:
            self._learn(after)
            self.gains.pop(after.id, None)
            self.last_win *= self.last_win != after.id
            for tally in (self.files[path] for path in after.files if path in self.files):
                tally.won, tally.last_win = max(tally.won - 1, 0), tally.last_win * (tally.last_win != after.id)

    def course(self) -> str:
        """Why the next experiment must take another approach, or nothing if it need not."""
        ids, texts = [f"#{number}" for number, _ in self.hypotheses], [text for _, text in self.hypotheses]

        def alike(one: int, other: int) -> bool:
            return len(texts) >= -one and likeness.overlap(texts[one], texts[other]) >= likeness.ALIKE

        if alike(-3, -2) and alike(-2, -1):
            return f"doom loop: {ids[-3]}, {ids[-2]} and {ids[-1]} had much the same hypothesis"
        if alike(-4, -2) and alike(-3, -1):
            return f"doom loop: {ids[-4]} to {ids[-1]} went back and forth between two hypotheses"
        return f"plateau: {self.since_win} experiments without a win" if self.since_win >= PLATEAU else ""

    def near_misses(self, segment: int) -> list[Lesson]:
        """Losers that measured better than their base, best first."""
        found = [each for each in self.lessons if each.reason in _NEAR_MISSES and each.segment == segment]
        return sorted((each for each in found if (each.gain or 0) > 0), key=lambda each: -(each.gain or 0))

    def earlier_try(self, text: str, known: Collection[int] = ()) -> Lesson | None:
        """The last lesson that is of the same idea as `text`, or is among those `known` to be the same."""
        for lesson in reversed(self.lessons):
            if lesson.id in known or likeness.overlap(text, lesson.account) >= likeness.SAME:
                return lesson
        return None

    def has_won_since(self, lesson: Lesson) -> bool:
        """Whether a win has come after a loss, so that trying its idea again is a revisit."""
        return lesson.status == Status.DISCARD and self.last_win > lesson.id

    def is_dead_end(self, idea: str) -> bool:
        return (failed := self.earlier_try(idea)) is not None and not self.new_ground(failed)

    def new_ground(self, lesson: Lesson) -> int:
        """The last win that has changed one of a lesson's files since, or 0."""
        last = max((self.files[path].last_win for path in lesson.files if path in self.files), default=0)
        return last if last > lesson.id and lesson.status == "discard" else 0

    def _learn(self, row: rows.Experiment) -> None:
        if not (row.description or row.learned) or row.reason == "duplicate":  # The first time taught it all.
            return
        lesson = Lesson(
            id=row.id,
            status=row.status,
            reason=row.reason,
            description=row.description,
            account=row.account,
            files=row.files[:4],
            change=row.change,
            why=one_line(row.detail.split("\n")[0], 300 if row.judgement else 160),
            learned=one_line(row.learned, 200),
            gain=row.metric.gain if row.metric else None,
            segment=row.segment,
        )
        self.lessons.append(lesson)
        if len(self.lessons) > LESSONS:  # What the user took back is the last to be forgotten.
            self.lessons.remove(
                next((each for each in self.lessons[:-1] if each.status not in rows.TAKEN_BACK), self.lessons[0])
            )

    def _tally(self, row: rows.Experiment) -> None:
        for path in row.files:
            tally = self.files[path] = self.files.pop(path, Tally())  # The one used longest ago comes first.
            tally.tried += 1
            if row.status in rows.WON:
                tally.won, tally.last_win = tally.won + 1, row.id
        while len(self.files) > FILES:
            del self.files[next(iter(self.files))]

    def _count(self, name: str, step: int) -> None:
        self.outcomes[name] = self.outcomes.get(name, 0) + step
        if self.outcomes[name] <= 0:
            del self.outcomes[name]


def outcome(status: str, reason: str) -> str:
    """One word for how an experiment ended."""
    return reason if status in ("discard", "finding") and reason else status
