"""The life cycle of ideas: proposed, selected, then accepted, rejected or tried; or parked."""

from msgspec import Struct

from autoresearchd.log import likeness, rows

MOST_FROM_AGENTS = 20  # Waiting at one time.
MOST_ENDED = 100  # Remembered. The log has them all.

OPEN = ("proposed", "selected", "parked")

_UNDECIDED = ("no_change", "not_better", "duplicate", "conflict", "flaky", "inconclusive")


class Idea(Struct):
    id: int
    text: str
    status: str
    by: int | None  # The experiment whose agent proposed it. None: the user.
    experiment: int | None = None  # The last that tried it.


class Ideas(Struct):
    known: dict[int, Idea] = {}
    last_id: int = 0

    def having(self, *statuses: str) -> list[Idea]:
        """The user's first, and otherwise the oldest."""
        found = [idea for idea in self.known.values() if idea.status in statuses]
        return sorted(found, key=lambda idea: (idea.by is not None, idea.id))

    def like(self, text: str) -> Idea | None:
        return next((idea for idea in self.known.values() if likeness.overlap(text, idea.text) >= likeness.SAME), None)

    def put(self, row: rows.Idea) -> None:
        old = self.known.get(row.id)
        self.known[row.id] = Idea(row.id, row.text, row.status, row.by, old.experiment if old else None)
        self.last_id = max(self.last_id, row.id)
        ended = [idea.id for idea in self.known.values() if idea.status not in OPEN]
        for number in ended[:-MOST_ENDED]:
            del self.known[number]

    def select(self, row: rows.Start) -> None:
        if idea := self.known.get(row.idea or 0):
            idea.status, idea.experiment = "selected", row.id

    def judge(self, number: int | None, row: rows.Experiment) -> None:
        """After its experiment has closed, or been resolved. What the user did with the idea meanwhile stands."""
        idea = self.known.get(number or 0)
        if idea is None or idea.experiment != row.id or idea.status not in ("selected", "accepted"):
            return
        if row.status in rows.WON or row.reason == "confirmed":
            idea.status = "accepted"
        elif row.reason in _UNDECIDED:
            idea.status = "tried"
        else:
            idea.status = "proposed" if row.status == "error" else "rejected"
