"""What a project's experiments have taught, folded into a size that does not grow."""

from collections.abc import Collection

from msgspec import Struct

from autoresearchd.base.text import headline, one_line
from autoresearchd.log import likeness, rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Reason, Status

_MOST_LESSONS = 200
_MOST_FILES = 200
_MOST_GAINS = 500
_MOST_HYPOTHESES = 4  # Enough to see a back and forth between two.
_PLATEAU = 5  # Experiments without a win.

# How much of an experiment a lesson keeps.
_MOST_FILES_OF_LESSON = 4
_LONGEST_WHY = 160
_LONGEST_JUDGEMENT = 300
_LONGEST_LEARNED = 200

_NEAR_MISSES = (Reason.NOT_BETTER, Reason.GUARD_FAILED)
_NOT_JUDGED = (Reason.CONFLICT, Reason.NO_CHANGE, Reason.DUPLICATE)
_TOLD_BY_REASON = (Status.DISCARD, Status.FINDING)


class Lesson(Struct):
    """An experiment that lost, that the user took back, or that only examined something."""

    id: int
    status: Status
    reason: Reason
    description: str
    account: str  # The description, if it is the agent's own.
    files: list[str]
    change: str  # Its fingerprint.
    why: str  # The first line of the experiment's detail.
    learned: str
    gain: float | None
    interval: tuple[float, float] | None
    segment: int


class Tally(Struct):
    """The experiments that changed one file."""

    tried: int = 0
    won: int = 0
    last_win: int = 0


class Memory(Struct):
    lessons: list[Lesson] = []  # Oldest first.
    outcomes: dict[str, int] = {}  # How many experiments had each `outcome`.
    files: dict[str, Tally] = {}  # The one that was changed longest ago comes first.
    gains: dict[int, rows.Measurement] = {}  # Of the last winners that have not been taken back.
    last_win: int = 0
    since_win: int = 0  # Experiments, not counting errors, retries and the undecided.
    hypotheses: list[tuple[int, str]] = []  # Of the last few of those, each after its experiment's id.

    def reason_to_change_course(self) -> str:
        """Say why the next experiment must take another approach, or nothing if it need not."""
        ids = [f"#{number}" for number, _ in self.hypotheses]
        texts = [text for _, text in self.hypotheses]
        if _repeats_one(texts):
            return f"doom loop: {ids[-3]}, {ids[-2]} and {ids[-1]} had much the same hypothesis"
        if _alternates(texts):
            return f"doom loop: {ids[-4]} to {ids[-1]} went back and forth between two hypotheses"
        if self.since_win >= _PLATEAU:
            return f"plateau: {self.since_win} experiments without a win"
        return ""

    def near_misses(self, segment: int) -> list[Lesson]:
        """List the losers that measured better than their base, best first."""
        found = [lesson for lesson in self.lessons if lesson.segment == segment and _is_near_miss(lesson)]
        return sorted(found, key=lambda lesson: lesson.gain or 0, reverse=True)

    def earlier_try(self, text: str) -> Lesson | None:
        """Find the last lesson that is of the same idea as `text`."""
        for lesson in reversed(self.lessons):
            if likeness.overlap(text, lesson.account) >= likeness.SAME:
                return lesson
        return None

    def last_lesson_of(self, ids: Collection[int]) -> Lesson | None:
        for lesson in reversed(self.lessons):
            if lesson.id in ids:
                return lesson
        return None

    def has_won_since(self, lesson: Lesson) -> bool:
        """Whether a win has come after a loss, so that trying its idea again is a revisit."""
        return lesson.status == Status.DISCARD and self.last_win > lesson.id

    def is_dead_end(self, idea: str) -> bool:
        """Whether an idea has failed before, and no win has changed its files since."""
        failed = self.earlier_try(idea)
        return failed is not None and not self.later_win_on_files(failed)

    def later_win_on_files(self, lesson: Lesson) -> int:
        """Give the last win that has changed one of a loser's files since it lost, or 0."""
        if lesson.status != Status.DISCARD:
            return 0
        later_wins = [tally.last_win for tally in self._tallies(lesson.files) if tally.last_win > lesson.id]
        return max(later_wins, default=0)

    def close(self, row: rows.Experiment, *, is_gain: bool) -> None:
        """Learn from an experiment that has ended. An error is only counted."""
        self._count(row, 1)
        if row.status == Status.ERROR:
            return
        if row.retry and not row.status.is_win:
            self._revise_lesson(row)
            return
        self._tally_files(row)
        if row.status.is_win:
            self._add_win(row)
        elif row.reason != Reason.UNDECIDED:
            self.since_win += 1
            bounded.push(self.hypotheses, (row.id, row.hypothesis or row.account), _MOST_HYPOTHESES)
            self._add_lesson(row)
        if is_gain or row.vector or row.threat_model:  # An audit is not steered by its luck.
            self.since_win = 0
            self.hypotheses = []

    def resolve(self, before: rows.Experiment, after: rows.Experiment) -> None:
        """Follow a change of a winner's outcome."""
        self._count(before, -1)
        self._count(after, 1)
        if not after.status.is_win:
            self._add_lesson(after)
            self._remove_win(after)
        elif not before.status.is_win:
            self._bring_back(after)

    def _add_win(self, row: rows.Experiment) -> None:
        self.last_win = row.id
        if row.metric:
            self.gains[row.id] = row.metric
            bounded.trim(self.gains, _MOST_GAINS)
        self._forget_earlier_tries(row)

    def _bring_back(self, row: rows.Experiment) -> None:
        """A winner that was dropped has reached the branch after all."""
        self._forget_lesson(row.id)
        if row.metric:
            self.gains = dict(sorted((self.gains | {row.id: row.metric}).items()))
        for tally in self._tallies(row.files):
            tally.won += 1

    def _remove_win(self, row: rows.Experiment) -> None:
        self.gains.pop(row.id, None)
        if self.last_win == row.id:
            self.last_win = 0
        for tally in self._tallies(row.files):
            tally.won = max(tally.won - 1, 0)
            if tally.last_win == row.id:
                tally.last_win = 0

    def _revise_lesson(self, retry: rows.Experiment) -> None:
        """Let a retry's verdict replace the earlier one. A patch that no longer fits says nothing of its idea."""
        if retry.reason not in _NOT_JUDGED:
            self._forget_earlier_tries(retry)
            self._add_lesson(retry)

    def _forget_earlier_tries(self, row: rows.Experiment) -> None:
        """An earlier retry of the same patch has left its lesson under another id than the one that is revisited."""
        self._forget_lesson(row.revisits)
        if row.retry:
            self.lessons = [lesson for lesson in self.lessons if not _is_loss_of_same_patch(lesson, row)]

    def _forget_lesson(self, number: int | None) -> None:
        if number is not None:
            self.lessons = [lesson for lesson in self.lessons if lesson.id != number]

    def _add_lesson(self, row: rows.Experiment) -> None:
        if not row.description and not row.learned:
            return
        if row.reason == Reason.DUPLICATE:  # The first time taught it all.
            return
        if row.reason == Reason.UNDECIDED:
            return
        self.lessons.append(_lesson_of(row))
        if len(self.lessons) > _MOST_LESSONS:
            del self.lessons[self._index_to_forget()]

    def _index_to_forget(self) -> int:
        """Choose the oldest lesson, but never the newest. What the user took back is the last to be forgotten."""
        for index in range(len(self.lessons) - 1):
            if not self.lessons[index].status.is_taken_back:
                return index
        return 0

    def _tally_files(self, row: rows.Experiment) -> None:
        for path in row.files:
            tally = self.files.pop(path, Tally())
            self.files[path] = tally  # It is now the last.
            tally.tried += 1
            if row.status.is_win:
                tally.won += 1
                tally.last_win = row.id
        bounded.trim(self.files, _MOST_FILES)

    def _tallies(self, paths: list[str]) -> list[Tally]:
        return [self.files[path] for path in paths if path in self.files]

    def _count(self, row: rows.Experiment, step: int) -> None:
        name = outcome(row.status, row.reason)
        total = self.outcomes.get(name, 0) + step
        if total > 0:
            self.outcomes[name] = total
        else:
            self.outcomes.pop(name, None)


def outcome(status: Status, reason: Reason) -> Status | Reason:
    """Give one word for how an experiment ended."""
    if status in _TOLD_BY_REASON and reason:
        return reason
    return status


def _lesson_of(row: rows.Experiment) -> Lesson:
    longest_why = _LONGEST_JUDGEMENT if row.judgement else _LONGEST_WHY
    return Lesson(
        id=row.id,
        status=row.status,
        reason=row.reason,
        description=row.description,
        account=row.account,
        files=row.files[:_MOST_FILES_OF_LESSON],
        change=row.change,
        why=one_line(headline(row.detail), longest_why),
        learned=one_line(row.learned, _LONGEST_LEARNED),
        gain=row.metric.gain if row.metric else None,
        interval=row.metric.interval if row.metric else None,
        segment=row.segment,
    )


def _is_loss_of_same_patch(lesson: Lesson, retry: rows.Experiment) -> bool:
    is_same = (lesson.change, lesson.description) == (retry.change, retry.description)
    return is_same and lesson.status == Status.DISCARD


def _is_near_miss(lesson: Lesson) -> bool:
    return lesson.reason in _NEAR_MISSES and lesson.gain is not None and lesson.gain > 0


def _repeats_one(texts: list[str]) -> bool:
    """Whether the hypotheses end in A, A, A."""
    return len(texts) >= 3 and _are_alike(texts[-3], texts[-2]) and _are_alike(texts[-2], texts[-1])


def _alternates(texts: list[str]) -> bool:
    """Whether the hypotheses end in A, B, A, B."""
    return len(texts) >= 4 and _are_alike(texts[-4], texts[-2]) and _are_alike(texts[-3], texts[-1])


def _are_alike(one: str, other: str) -> bool:
    return likeness.overlap(one, other) >= likeness.ALIKE
