"""Telling a candidate that is broken from a command that fails at times whatever the code."""

import time
from contextlib import suppress

from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Side
from autoresearchd.measure.runner import TRIES, RunFailed, new_seed
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.worktrees import Worktree

_BY_CHANCE = 0.001  # Failures that flakiness alone would cause more often than this teach nothing.
_SEARCH_RUNS = 40  # Of the base, in search of a failure that only the candidate has shown.
_MOST_FAILURES = 6  # Of the candidate in a row, to tell a broken change from a flaky base.


def candidate_tries(segment: Segment, *, is_slow: bool) -> int:
    """How often a candidate may run a command before it has failed."""
    if segment.failures:
        return TRIES
    if is_slow:
        return 1
    return 2


class Flakiness:
    """Weighs a candidate's failures against the base's, in this comparison and in the segment's earlier ones."""

    def __init__(self, sides: Sides, segment: Segment, *, is_slow: bool) -> None:
        self._sides = sides
        self._runner = sides.runner
        self._segment = segment
        self._is_slow = is_slow

    def lucky_pass(self) -> CommandFailed | None:
        """The last failure of a candidate that failed and then passed, more often than the base does."""
        failures = self._runner.failures
        if not failures[Side.CANDIDATE]:
            return None
        if not self._base_failures() and not self._is_slow:
            self._search_base(_SEARCH_RUNS)
        if self._base_failures() and failures[Side.CANDIDATE] <= failures[Side.BASE] + TRIES:
            return None
        return self._runner.last_failure[Side.CANDIDATE]

    def could_explain(self, command: str) -> bool:
        """Whether a command that kept failing on the candidate may have done so by chance."""
        worktree = self._sides.opened.get(Side.CANDIDATE)
        if not self._is_slow:
            has_passed = worktree is not None and self._runner.last_pass(worktree, command) is not None
            is_first_sign = has_passed and not self._base_failures()
            if self._search_base(_SEARCH_RUNS if is_first_sign else 1):
                return True
        rate = self._base_failure_rate()
        if self._is_slow or worktree is None or not rate:
            return rate ** self._runner.allowed_tries[Side.CANDIDATE] > _BY_CHANCE
        return not self._fails_beyond_chance(worktree, command, rate)

    def _fails_beyond_chance(self, worktree: Worktree, command: str, rate: float) -> bool:
        """Flaky failures come in bursts, so the candidate must fail again now that the base has passed."""
        failed = self._runner.allowed_tries[Side.CANDIDATE]
        while failed < _MOST_FAILURES:
            if self._passes(worktree, command):
                return False
            failed += 1
            if rate**failed <= _BY_CHANCE:
                return True
        return False

    def _passes(self, worktree: Worktree, command: str) -> bool:
        try:
            self._runner.run(worktree, command, new_seed())
        except CommandFailed:
            return False
        return True

    def _search_base(self, runs: int) -> bool:
        """Run on the base the command that failed on the candidate. Returns whether it fails there too."""
        command = self._runner.last_failure[Side.CANDIDATE].command
        deadline = time.monotonic() + self._sides.workspace.seconds
        before = self._base_failures()
        with suppress(RunFailed):
            worktree = self._sides.worktree(Side.BASE)
            self._sides.report("seeing whether the base fails too")
            for _ in range(runs):
                if self._base_failures() > before or time.monotonic() >= deadline:
                    break
                self._runner.check(Side.BASE, worktree, [command])
        return self._base_failures() > before

    def _base_failures(self) -> int:
        return self._segment.failures + self._runner.failures[Side.BASE]

    def _base_failure_rate(self) -> float:
        tries = self._segment.tries + self._runner.tries[Side.BASE]
        return self._base_failures() / max(tries, 1)
