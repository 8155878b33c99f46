"""The life cycle of ideas: proposed, selected, then accepted, rejected or tried; or parked."""

from msgspec import Struct

from autoresearchd.log import likeness, rows
from autoresearchd.log.words import IdeaStatus, Reason, Status

MOST_FROM_AGENTS = 20  # Waiting at one time.
OPEN = (IdeaStatus.PROPOSED, IdeaStatus.SELECTED, IdeaStatus.PARKED)

_MOST_ENDED = 100  # Remembered. The log has them all.
_SET_BY_ITS_EXPERIMENT = (IdeaStatus.SELECTED, IdeaStatus.ACCEPTED)
_NOTHING_SHOWN = (
    Reason.UNDECIDED,
    Reason.NO_CHANGE,
    Reason.NOT_BETTER,
    Reason.DUPLICATE,
    Reason.CONFLICT,
    Reason.FLAKY,
    Reason.INCONCLUSIVE,
)


class Idea(Struct):
    id: int
    text: str
    status: IdeaStatus
    by: int | None  # The experiment whose agent proposed it. None: the user.
    experiment: int | None = None  # The last that tried it.
    source: str = ""  # The file of another tool, if that has it as done or failed.


class Ideas(Struct):
    known: dict[int, Idea] = {}
    last_id: int = 0

    def having(self, *statuses: IdeaStatus) -> list[Idea]:
        """List the ideas with one of these statuses: the user's first, and otherwise the oldest."""
        found = [idea for idea in self.known.values() if idea.status in statuses]
        return sorted(found, key=lambda idea: (idea.by is not None, idea.id))

    def ended_elsewhere(self) -> list[Idea]:
        return [idea for idea in self.known.values() if idea.source]

    def like(self, text: str) -> Idea | None:
        """Find an idea that says the same as the text."""
        for idea in self.known.values():
            if likeness.overlap(text, idea.text) >= likeness.SAME:
                return idea
        return None

    def put(self, row: rows.Idea) -> None:
        """Add an idea, or change a known one."""
        idea = Idea(row.id, row.text, row.status, row.by, source=row.source)
        if old := self.known.get(row.id):
            idea.experiment = old.experiment
        self.known[row.id] = idea
        self.last_id = max(self.last_id, row.id)
        self._forget_oldest_ended()

    def select(self, row: rows.Start) -> None:
        """Mark the idea that an experiment sets out to try, if it has one."""
        if row.idea in self.known:
            idea = self.known[row.idea]
            idea.status = IdeaStatus.SELECTED
            idea.experiment = row.id

    def judge(self, number: int | None, row: rows.Experiment) -> None:
        """Set an idea's status once its experiment has closed or been resolved, unless the user has set another."""
        if number not in self.known:
            return
        idea = self.known[number]
        if idea.experiment == row.id and idea.status in _SET_BY_ITS_EXPERIMENT:
            idea.status = _status_after(row)

    def follow_retry(self, row: rows.Experiment) -> None:
        """Let a retry settle an idea that was only tried, or accept one that had lost or was cut short."""
        idea = self.known.get(row.idea or 0)
        if idea is None or row.status == Status.ERROR:
            return
        is_vindicated = idea.status in (IdeaStatus.REJECTED, IdeaStatus.PROPOSED) and row.status.is_win
        if idea.status == IdeaStatus.TRIED or is_vindicated:
            idea.experiment = row.id
            idea.status = _status_after(row)

    def _forget_oldest_ended(self) -> None:
        """Those from another tool are counted apart, since no lesson stands in for one that is forgotten."""
        ended_here = [idea for idea in self.known.values() if idea.status not in OPEN and not idea.source]
        for idea in ended_here[:-_MOST_ENDED] + self.ended_elsewhere()[:-_MOST_ENDED]:
            del self.known[idea.id]


def _status_after(row: rows.Experiment) -> IdeaStatus:
    if row.status.is_win or row.reason == Reason.CONFIRMED:
        return IdeaStatus.ACCEPTED
    if row.reason in _NOTHING_SHOWN:
        return IdeaStatus.TRIED
    if row.status == Status.ERROR:
        return IdeaStatus.PROPOSED
    return IdeaStatus.REJECTED
