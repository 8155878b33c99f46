"""Whether a change that the user accepted has made its friction rarer."""

from datetime import datetime

from msgspec import Struct

from autoresearchd.base.text import count
from autoresearchd.friction.model import Survey
from autoresearchd.friction.survey import FEWEST_SESSIONS
from autoresearchd.log.fold.frictions import Frictions

# A rule has not helped if, on this much evidence, the friction is still nearly as common.
_FEWEST_SESSIONS_SINCE = 10
_FEWEST_RECURRENCES = 3
_NEARLY = 0.75


class Count(Struct):
    with_friction: int
    sessions: int

    @property
    def rate(self) -> float:
        return self.with_friction / max(self.sessions, 1)


class FollowUp(Struct):
    id: int  # The experiment's.
    friction: str  # Its key.
    before: Count
    since: Count

    @property
    def has_not_helped(self) -> bool:
        since = self.since
        is_known = since.sessions >= _FEWEST_SESSIONS_SINCE and since.with_friction >= _FEWEST_RECURRENCES
        return is_known and since.rate >= _NEARLY * self.before.rate

    def __str__(self) -> str:
        before = f"in {self.before.with_friction} of {count(self.before.sessions, 'session')} before"
        return f"{before}, {self.since.with_friction} of {self.since.sessions} since"


def all_of(known: Frictions, survey: Survey) -> list[FollowUp]:
    seen = {friction.key: friction.seen for friction in survey.frictions + survey.rare}
    follow_ups = []
    for key, tried in known.in_force().items():
        times = seen.get(key, [])
        before = Count(_before(times, tried.time), _before(survey.began, tried.time))
        if before.with_friction < FEWEST_SESSIONS:  # Those sessions have been forgotten since.
            continue
        since = Count(len(times) - before.with_friction, len(survey.began) - before.sessions)
        follow_ups.append(FollowUp(tried.id, key, before, since))
    return follow_ups


def _before(times: list[datetime], landed: datetime) -> int:
    """A session that began before the landing had loaded the old config. The log's times have whole seconds."""
    return len([time for time in times if time.replace(microsecond=0) <= landed])
