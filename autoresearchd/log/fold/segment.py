"""What is known under one version of a project's evaluation."""

from msgspec import Struct

from autoresearchd.log import rows
from autoresearchd.stats.comparison import all_alike

PROVED = 30
COMPARISONS = 40
SETTINGS = 5000


class Segment(Struct):
    """Numbers are never compared across segments."""

    baseline: rows.Baseline | None = None
    proved: dict[str, float | None] = {}  # Commits known to pass, baselines and winners, with their readings.
    first: float | None = None
    latest: float | None = None
    readings: dict[str, list[rows.Readings]] = {}
    varied: list[str] = []  # The series that are known not to be constant.
    losses: list[str] = []
    settings: dict[str, bool] = {}  # Those that a sweep has measured, and whether it has stood on each.
    tries: int = 0
    failures: int = 0

    @property
    def is_slow(self) -> bool:
        return bool(self.baseline and self.baseline.slow)

    def note_proved(self, commit: str, value: float | None) -> None:
        self.proved = dict([*self.proved.items(), (commit, value)][-PROVED:])

    def note_settings(self, before: str, after: str, *, won: bool) -> None:
        """From a setting that the user has made by hand, the search begins afresh."""
        known = self.settings if self.settings.get(before) else {}
        self.settings = dict([*known.items(), (after, won), (before, True)][-SETTINGS:])

    def learn(self, row: rows.Readings) -> None:
        self.tries += row.tries
        self.failures += row.failures
        earlier = self.readings.setdefault(row.series, [])
        of_base = {*row.base, *(value for each in earlier if each.tree == row.tree for value in each.base)}
        sides = [of_base | set(row.candidate)] if row.same else [of_base, set(row.candidate)]
        if not all(all_alike(list(side)) for side in sides) and row.series not in self.varied:
            self.varied.append(row.series)
        if row.base or row.candidate:
            earlier.append(row)
            del earlier[1 : 1 - COMPARISONS]  # The baseline's stay: they are what shows a metric to be constant.
