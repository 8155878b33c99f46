"""What has been tried against each friction in the user's sessions."""

from datetime import datetime

from msgspec import Struct

from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Reason, Status

_MOST_KNOWN = 500


class Tried(Struct):
    """The last experiment on one friction."""

    id: int
    status: Status
    time: datetime  # Since when it has had that status.
    tries: int
    is_given_up: bool  # Its author saw nothing to change.


class Frictions(Struct):
    tried: dict[str, Tried] = {}  # By the friction's key.

    def close(self, row: rows.Experiment) -> None:
        if not row.friction or row.status == Status.ERROR:
            return
        earlier = self.tried.pop(row.friction, None)
        tries = earlier.tries + 1 if earlier else 1
        self.tried[row.friction] = Tried(row.id, row.status, row.time, tries, row.reason == Reason.NO_CHANGE)
        bounded.trim(self.tried, _MOST_KNOWN)

    def resolve(self, row: rows.Resolution) -> None:
        for tried in self.tried.values():
            if tried.id == row.id and tried.status != row.status:
                tried.status = row.status
                tried.time = row.time

    def in_force(self) -> dict[str, Tried]:
        """Those whose winner has landed."""
        return {key: tried for key, tried in self.tried.items() if tried.status == Status.KEEP}
