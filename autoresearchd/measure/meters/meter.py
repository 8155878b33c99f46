"""What the paired loop asks of a meter."""

from dataclasses import dataclass, field
from typing import Protocol

from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.workspace.worktrees import Worktree


@dataclass(frozen=True)
class Readout:
    """The readings of one run: the metric's, and each guard's by its name."""

    metric: float
    guards: dict[str, float] = field(default_factory=dict)
    benchmarks: dict[str, float] = field(default_factory=dict)  # Of a suite.
    memory: dict[str, float] = field(default_factory=dict)  # Of those benchmarks for which the tool gives it.


class Meter(Protocol):
    needs_warm_up: bool

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        """Make one run. Raises CommandFailed, or MetricError if it gives no reading that can be trusted."""
