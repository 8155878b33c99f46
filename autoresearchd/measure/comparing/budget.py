"""How long one comparison may measure."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from autoresearchd.config.schema import Metric
from autoresearchd.stats.comparison import COUNTED_RUNS

_DEFAULT_MINUTES = 5


class Budget:
    """Only runs are charged to it, and not the set-up of a worktree."""

    def __init__(self, metric: Metric) -> None:
        self.seconds = 60 * (metric.max_minutes or _DEFAULT_MINUTES)
        self._fewest_pairs = 1 if metric.max_minutes else COUNTED_RUNS // 2
        self._spent = 0.0
        self._whole_pairs = 0.0
        self.pairs_taken = 0

    @contextmanager
    def one_pair(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._spent += time.monotonic() - began
            self._whole_pairs += 1
            self.pairs_taken += 1

    def note_skipped(self, share: float) -> None:
        """Allow for the share of a suite that the last pair left out."""
        self._whole_pairs -= share

    def is_spent(self) -> bool:
        return self._spent >= self.seconds and self._whole_pairs >= self._fewest_pairs

    def pairs(self, seconds_each: float) -> int:
        """How many pairs there is time for."""
        return max(int(self.seconds / seconds_each), self._fewest_pairs)
