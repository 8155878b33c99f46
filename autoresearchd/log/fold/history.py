"""The history of all projects: the `Past` of each, and what they have spent on each day."""

from datetime import UTC, date, datetime

from msgspec import Struct

from autoresearchd.log import rows
from autoresearchd.log.fold import effects
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Status

_MOST_DAYS = 62
_COULD_NOT_WIN = (Status.ERROR, Status.FINDING)


class Day(Struct):
    """The closed experiments that were started on one day."""

    spent_usd: float = 0.0
    experiments: int = 0
    won: int = 0
    errors: int = 0  # And findings: neither could have won.

    def add(self, row: rows.Experiment) -> None:
        self.spent_usd += max(row.cost_usd, 0.0)
        self.experiments += 1
        if row.status.is_win:
            self.won += 1
        elif row.status in _COULD_NOT_WIN:
            self.errors += 1


class History(Struct):
    projects: dict[str, Past] = {}
    turns: int = 0  # The experiments that all projects together have started.
    days: dict[date, Day] = {}  # By local date.
    spent_by_utc_day: dict[date, float] = {}  # As the cost report counts days.

    def of(self, project: str) -> Past:
        """Give a project's past. It is empty if the log has no row of that project."""
        return self.projects.get(project) or Past()

    def today(self) -> Day:
        return self.days.get(date.today()) or Day()

    def reserved_usd(self) -> float:
        """Add up what the open experiments that were started today have reserved."""
        reserved = 0.0
        for past in self.projects.values():
            for start in past.open.values():
                if _local_date(start.time) == date.today():
                    reserved += start.reserved_usd
        return reserved

    def apply(self, row: rows.Known) -> None:
        """Take the next row of the log into account."""
        if row.project not in self.projects:
            self.projects[row.project] = Past()
        past = self.projects[row.project]
        if isinstance(row, rows.Start) and not row.retry:
            self.turns += 1
            past.turn = self.turns
        elif isinstance(row, rows.Experiment):
            start = past.open.get(row.id, row)
            self._day_of(start.time).add(row)
            self._note_spending(row.time, max(row.cost_usd, 0.0))
        elif isinstance(row, rows.Charge):
            self._day_of(row.time).spent_usd += row.usd
            self._note_spending(row.time, row.usd)
        effects.apply(past, row)

    def _note_spending(self, time: datetime, usd: float) -> None:
        spent = self.spent_by_utc_day
        day = time.astimezone(UTC).date()
        spent[day] = spent.get(day, 0.0) + usd
        if len(spent) > _MOST_DAYS:
            del spent[min(spent)]

    def _day_of(self, time: datetime) -> Day:
        day = self.days.setdefault(_local_date(time), Day())
        if len(self.days) > _MOST_DAYS:
            del self.days[min(self.days)]
        return day


def _local_date(time: datetime) -> date:
    return time.astimezone().date()
