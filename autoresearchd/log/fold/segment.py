"""What is known under one version of a project's evaluation."""

from msgspec import Struct

from autoresearchd.config.choices import Suite
from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Reason, Series, Status
from autoresearchd.stats.comparison import all_alike

_MOST_PROVED = 30
_MOST_COMPARISONS = 40  # Of each series.
_MOST_LOSSES = 200
_MOST_SETTINGS = 5000

_MEASURED_LOSSES = (Reason.WORSE, Reason.NOT_BETTER, Reason.GUARD_FAILED, Reason.HOLDOUT_FAILED)


class Segment(Struct):
    """Numbers are never compared across segments."""

    baseline: rows.Baseline | None = None
    calibration: rows.Calibration | None = None  # The latest.
    calibrated_after: int = 0  # The last experiment that had closed by then. Times are too coarse to tell.
    proved: dict[str, float | None] = {}  # Commits known to pass, baselines and winners, with their readings.
    first: float | None = None  # The reading of the first baseline.
    latest: float | None = None  # The reading of the last baseline, winner or observation.
    outdated: list[int] = []  # Winners whose reading includes the gain of one that has since been reverted.
    readings: dict[Series, list[rows.Readings]] = {}
    varied: list[Series] = []  # The series that are known not to be constant.
    losses: list[str] = []  # The `trees` of each comparison that was measured and lost.
    settings: dict[str, bool] = {}  # Those that a sweep has measured, and whether each has been a base or a winner.
    tries: int = 0  # Runs of the base.
    failures: int = 0  # Those of them that failed.

    @property
    def unit(self) -> str:
        return self.baseline.unit if self.baseline else ""

    @property
    def suite(self) -> Suite:
        return self.baseline.suite if self.baseline else Suite.NONE

    @property
    def is_slow(self) -> bool:
        return self.baseline is not None and self.baseline.slow

    def note_proved(self, commit: str, value: float | None) -> None:
        self.proved = bounded.extended(self.proved, [(commit, value)], _MOST_PROVED)

    def close(self, row: rows.Experiment) -> None:
        """Take note of what an experiment has measured."""
        is_of_sweep = len(row.settings) == 2
        if is_of_sweep and row.status != Status.ERROR:
            before, after = row.settings
            self._note_settings(before, after, won=row.status.is_win)
        if row.reason in _MEASURED_LOSSES:
            bounded.push(self.losses, row.trees, _MOST_LOSSES)
        elif row.reason == Reason.UNDECIDED:  # A retry may have put an earlier loss in doubt.
            self.losses = [trees for trees in self.losses if trees != row.trees]
        elif row.reason == Reason.FLAKY:  # The base may have stopped passing altogether.
            self.proved = {}

    def learn(self, row: rows.Readings) -> None:
        """Keep the readings of one comparison, for what they show of noise and flakiness."""
        self.tries += row.tries
        self.failures += row.failures
        earlier = self.readings.setdefault(row.series, [])
        if row.series not in self.varied and _shows_variation(row, earlier):
            self.varied.append(row.series)
        if row.base or row.candidate:
            earlier.append(row)
        if len(earlier) > _MOST_COMPARISONS:
            del earlier[1]  # The first, the baseline's, stay: they are what shows a metric to be constant.

    def _note_settings(self, before: str, after: str, *, won: bool) -> None:
        was_set_by_hand = not self.settings.get(before)
        if was_set_by_hand:  # From there, the search begins afresh.
            self.settings = {}
        self.settings = bounded.extended(self.settings, [(after, won), (before, True)], _MOST_SETTINGS)


def _shows_variation(row: rows.Readings, earlier: list[rows.Readings]) -> bool:
    """Whether one and the same tree has given different readings."""
    of_base = set(row.base)
    for other in earlier:
        if other.tree == row.tree:
            of_base.update(other.base)
    of_candidate = set(row.candidate)
    if row.same:
        return not all_alike(list(of_base | of_candidate))
    return not all_alike(list(of_base)) or not all_alike(list(of_candidate))
