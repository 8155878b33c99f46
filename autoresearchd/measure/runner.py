"""Running a project's commands, and repeating runs that fail."""

import os
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from autoresearchd.log.words import Side
from autoresearchd.measure.diagnostics import Transcript
from autoresearchd.measure.scanner import MetricError
from autoresearchd.process.child import Result
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.process.output import LineReader
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

TRIES = 3
SEED_VARIABLE = "AUTORESEARCH_SEED"

_MOST_PADDING = 4096

dice = random.SystemRandom()

T = TypeVar("T")


@dataclass(frozen=True)
class Additions:
    """What a meter adds to a command for one run."""

    variables: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)


NO_ADDITIONS = Additions()


class RunFailed(Exception):
    """One side failed as often as it may, or gave no reading that can be trusted."""

    def __init__(self, side: Side, cause: CommandFailed | MetricError) -> None:
        super().__init__(str(cause))
        self.side = side
        self.cause = cause


class Runner:
    """Runs commands for the base and the candidate, and counts how often each side fails."""

    def __init__(self, workspace: Workspace, candidate_tries: int = TRIES) -> None:
        self.workspace = workspace
        self._passed: dict[tuple[str, str], Transcript] = {}
        self.allowed_tries = {Side.BASE: TRIES, Side.CANDIDATE: candidate_tries}
        self.tries: Counter[Side] = Counter()
        self.failures: Counter[Side] = Counter()
        self.last_failure: dict[Side, CommandFailed] = {}
        self.gave_up_on: set[Side] = set()

    def check(self, side: Side, worktree: Worktree, commands: list[str], seed: int | None = None) -> None:
        """Run commands in order, and again if one fails. Raises RunFailed if that goes on."""

        def run_all() -> None:
            shared_seed = seed or new_seed()
            for command in commands:
                self.run(worktree, command, shared_seed)

        if commands:
            self.repeating(side, run_all)

    def run(
        self,
        worktree: Worktree,
        command: str,
        seed: int,
        *readers: LineReader,
        escort: Escort = NO_ESCORT,
        additions: Additions = NO_ADDITIONS,
    ) -> Result:
        """Run a command once, and give each line of its output to the readers. Raises CommandFailed."""
        output = Transcript()

        def on_line(line: str) -> None:
            output.feed(line)
            for reader in readers:
                reader(line)

        env = seeded(seed) | additions.variables
        result = self.workspace.check(
            worktree, command, env=env, arguments=additions.arguments, on_line=on_line, escort=escort
        )
        self.record_pass(worktree, command, output)
        return result

    def record_pass(self, worktree: Worktree, command: str, output: Transcript) -> None:
        self._passed[worktree.commit, command] = output  # Not by its path, which the sides may exchange.

    def last_pass(self, worktree: Worktree, command: str) -> Transcript | None:
        """What a command printed when it last passed on a worktree's commit, if it ever has."""
        return self._passed.get((worktree.commit, command))

    def repeating(self, side: Side, action: Callable[[], T], *, is_counted: bool = True) -> T:
        """Run an action, and repeat it if its command fails and may be flaky. A timeout or a bad number is final.

        Unless it `is_counted`, a success at the first try is left out of the rate of failures.
        """
        failed = 0
        while True:
            if is_counted or failed:
                self.tries[side] += 1
            try:
                return action()
            except MetricError as error:
                self.gave_up_on.add(side)
                raise RunFailed(side, error) from None
            except CommandFailed as failure:
                failed += 1
                self.failures[side] += 1
                self.last_failure[side] = failure
                if failure.result.timed_out or failed >= self.allowed_tries[side]:
                    self.gave_up_on.add(side)
                    raise RunFailed(side, failure) from None


def new_seed() -> int:
    return dice.randrange(1, 2**31)


def seeded(seed: int) -> dict[str, str]:
    """The environment that gives a command its seed.

    The layout of memory makes a program a little faster or slower. So what decides it is the same for both runs of a
    pair, and differs from pair to pair: Python's hashes, and the size of the environment.
    """
    return {
        SEED_VARIABLE: str(seed),
        "PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED") or str(seed),
        "AUTORESEARCH_PADDING": "x" * (seed % _MOST_PADDING),
    }
