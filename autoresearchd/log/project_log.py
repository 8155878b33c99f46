"""The log as one project sees it."""

from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.log import Log


class ProjectLog:
    def __init__(self, whole: Log, name: str) -> None:
        self.whole = whole
        self.name = name

    @property
    def past(self) -> Past:
        """The project's history as of now, with whatever other processes have appended."""
        return self.whole.past(self.name)

    def append(self, *new: rows.Known) -> None:
        self.whole.append(*new)
