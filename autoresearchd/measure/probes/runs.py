"""The runs of one probe with one seed, and the lines in which the two sides differ.

A line that differs is run again on both sides. It counts only if the base never varies in it and the candidate differs
each time, or often enough where no line of the base has varied.
"""

import time
from collections import Counter
from dataclasses import dataclass

from autoresearchd.log.words import Side
from autoresearchd.measure.probes import running
from autoresearchd.measure.probes.lines import are_alike, counterparts
from autoresearchd.measure.probes.probe import Probe, Unusable
from autoresearchd.measure.probes.running import Output
from autoresearchd.measure.runner import new_seed
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.worktrees import Worktree

# A line that is a coin's toss looks like a difference one time in four. So both sides run again, many times if quick.
_FEWEST_REPEATS = 2
_MOST_REPEATS = 10
_SECONDS_OF_REPEATS = 30
_TIMES_IF_BASE_IS_STEADY = 3  # A candidate may differ only now and then, as when it depends on the order of a map.


@dataclass(frozen=True)
class Difference:
    old: str
    new: str


class Runs:
    """Lines are known by their place in the base's first output. Raises Unusable, and so do its methods."""

    def __init__(self, sides: Sides, probe: Probe) -> None:
        self.seed = new_seed()
        self._sides = sides
        self._probe = probe
        first = self._run_base()
        if not any(line.strip() for line in first.printed):
            raise Unusable("prints nothing")
        self._reference = first.lines
        self._steady = set(range(len(self._reference)))
        self._of_candidate: list[list[str]] = []
        self._drop_what_varies()

    @property
    def inputs(self) -> int:
        """The printed lines that are compared."""
        ending = len(self._reference) - 1
        return len(self._steady - {ending})

    def differences(self) -> dict[int, Difference]:
        """Those that repeat, by their place."""
        found = self._run_candidate()
        times = Counter(found.keys())
        began = time.monotonic()
        for repeats in range(1, _MOST_REPEATS + 1):
            if not found.keys() & self._steady:
                return {}
            self._drop_what_varies()
            times.update(self._run_candidate().keys())
            if repeats >= _FEWEST_REPEATS and time.monotonic() - began > _SECONDS_OF_REPEATS:
                break

        needed = len(self._of_candidate)
        if len(self._steady) == len(self._reference):
            needed = _TIMES_IF_BASE_IS_STEADY
        return {place: each for place, each in found.items() if place in self._steady and times[place] >= needed}

    def run_in(self, worktree: Worktree) -> Output:
        return running.run(self._sides.workspace, self._probe, worktree, self.seed)

    def moved_by(self, output: Output, side: Side) -> set[int]:
        """The lines that are not in this output as they always were on that side."""
        usual = self._of_candidate if side == Side.CANDIDATE else [self._reference]
        lines = counterparts(self._reference, output.lines)
        moved = set()
        for place in self._steady:
            first, *others = (each[place] for each in usual)
            if all(are_alike(first, other) for other in others) and not are_alike(first, lines[place]):
                moved.add(place)
        return moved

    def _run_base(self) -> Output:
        output = self.run_in(self._sides.worktree(Side.BASE))
        if output.failure:
            raise Unusable(f"fails on the old code: it {output.failure}")
        return output

    def _drop_what_varies(self) -> None:
        self._steady -= self.moved_by(self._run_base(), Side.BASE)
        printed = len(self._reference) - 1
        if 2 * self.inputs < printed:
            raise Unusable(f"is flaky: on the old code, only {self.inputs} of its {printed} lines stay the same")

    def _run_candidate(self) -> dict[int, Difference]:
        output = self.run_in(self._sides.worktree(Side.CANDIDATE))
        lines = counterparts(self._reference, output.lines)
        self._of_candidate.append(lines)
        differing = sorted(self.moved_by(output, Side.BASE))
        return {place: Difference(self._reference[place], lines[place]) for place in differing}
