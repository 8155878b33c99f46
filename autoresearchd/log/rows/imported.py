"""The row that `import` writes."""

from datetime import datetime

from autoresearchd.log.rows.row import Row
from autoresearchd.log.words import Basis

_WITHOUT_A_CHANGE = ("baseline", "no_change")  # Statuses of other tools.


class Imported(Row, kw_only=True, tag="imported"):
    """A run from another tool's log. It is hearsay: no experiment, and no verdict or count rests on it."""

    key: str  # The same whenever this run is read.
    source: str
    run: int
    status: str
    basis: Basis = Basis.UNVERIFIED
    description: str = ""
    commit: str = ""
    metric_name: str = ""
    value: float | None = None
    unit: str = ""
    direction: str = ""
    baseline: float | None = None  # Of its segment in that log.
    ran: datetime | None = None
    hypothesis: str = ""
    learned: str = ""
    next: str = ""

    @property
    def is_attempt(self) -> bool:
        """Whether the run tried a change, and says which."""
        return bool(self.description) and self.status not in _WITHOUT_A_CHANGE
