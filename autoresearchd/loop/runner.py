"""Running the checks and taking readings, with repeats for runs that fail."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Sample
from autoresearchd.measure.diagnostics import Transcript
from autoresearchd.measure.meters.scanner import MetricError, Reading, Scanner, check_bounds
from autoresearchd.stats import noise
from autoresearchd.stats.comparison import Rule
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.workspace import CommandFailed, Workspace, last_lines
from autoresearchd.workspace.worktrees import Worktree

Side = Literal["base", "candidate"]
Series = Literal["metric", "holdout"]

TRIES = 3
_SLEEP_SECONDS = 2.0

T = TypeVar("T")

dice = random.SystemRandom()


class RunFailed(Exception):
    def __init__(self, side: Side, cause: CommandFailed | MetricError) -> None:
        super().__init__(str(cause))
        self.side, self.cause = side, cause


class Runner:
    needs_warm_up = True

    def __init__(self, workspace: Workspace, *, candidate_tries: int = TRIES, unit: str | None = None) -> None:
        self._workspace, self._project = workspace, workspace.project
        self._allowed: dict[Side, int] = {"base": TRIES, "candidate": candidate_tries}
        self.units = {} if unit is None else {("metric", self._project.metric.label): unit}
        self.tries: Counter[Side] = Counter()
        self.failures: Counter[Side] = Counter()
        self.last_failure: dict[Side, CommandFailed] = {}
        self.passed: dict[tuple[Path, str], Transcript] = {}  # Each command that has, by checkout: its last output.
        self.last_seconds = 0.0

    def check(self, side: Side, place: Worktree, commands: list[str]) -> None:
        if commands:
            self.repeating(side, lambda: self.run(place, commands, new_seed()))

    def sample(self, side: Side, place: Worktree, series: Series, seed: int) -> Sample:
        return self.repeating(side, lambda: self.read(side, place, series, seed))

    def run(
        self, place: Worktree, commands: list[str], seed: int, scanners: Sequence[Scanner] = ()
    ) -> tuple[float, str]:
        """Run commands once, in order. Returns their time, and the last one's output."""
        watch, env, self.last_seconds = table.stopwatch(commands), {"AUTORESEARCH_SEED": str(seed)}, 0.0

        def on_line(line: str) -> None:
            watch.feed(line)
            output.feed(line)
            for scanner in scanners:
                scanner.feed(line)

        for command in commands:
            output = Transcript()
            result = self._workspace.check(place, command, env=env, on_line=on_line)
            watch.stop(command, result.seconds)
            self.passed[place.root, command] = output
            self.last_seconds += result.seconds
        return round(watch.seconds, 6), result.output

    def read(self, side: Side, place: Worktree, series: Series, seed: int) -> Sample:
        """One reading, with no repeat."""
        metric, is_main = self._project.metric, series == "metric"
        guards = {guard.name: Scanner(guard.name) for guard in self._project.guards if is_main}
        main = None if metric.is_wall_time else Scanner(metric.label, metric.pattern)
        commands = self._project.measured if is_main else [self._project.holdout or ""]
        seconds, output = self.run(place, commands, seed, [*guards.values(), *([main] if main else [])])
        try:
            value = self._value(series, metric.label, main.result() if main else Reading(seconds))
            check_bounds(value, metric.bounds if is_main else None)
            guarded = {name: self._value(series, name, scanner.result()) for name, scanner in guards.items()}
        except MetricError as error:
            raise MetricError(f"{error}\n{last_lines(output)}".rstrip()) from None
        return Sample(side=side, seed=seed, value=value, guards=guarded)

    def repeating(self, side: Side, action: Callable[[], T], *, counted: bool = True) -> T:
        """A command that fails may be flaky, and is repeated. A timeout or an unreadable number is not."""
        failed = 0
        while True:
            self.tries[side] += counted or failed > 0
            try:
                return action()
            except MetricError as error:
                raise RunFailed(side, error) from None
            except CommandFailed as error:
                failed += 1
                self.failures[side] += 1
                self.last_failure[side] = error
                if error.result.timed_out or failed >= self._allowed[side]:
                    raise RunFailed(side, error) from None

    def _value(self, series: Series, name: str, reading: Reading) -> float:
        unit = self.units.setdefault((series, name), reading.unit)
        if reading.unit != unit:
            raise MetricError(f"{name} came in {reading.unit!r} after {unit!r}; print it in one unit")
        return reading.value


def new_seed() -> int:
    return dice.randrange(1, 2**31)


def awake(measure: Callable[[], T]) -> T:
    """Measure again if the machine slept meanwhile. In its sleep the wall clock goes on and the other stands still."""
    while True:
        lead = time.time() - time.monotonic()
        result = measure()
        if abs(time.time() - time.monotonic() - lead) < _SLEEP_SECONDS:
            return result


def rule_for(project: Project, series: Series = "metric", *, or_equal: bool = False) -> Rule:
    """On the holdout the gain must show, at any size."""
    least = project.metric.min_effect or 0.0
    return Rule(project.direction, least if series == "metric" or or_equal else 0.0, project.metric.max_runs, or_equal)


def noise_of(project: Project, segment: Segment, series: Series = "metric") -> noise.Noise:
    learned = noise.learn_noise([_plain(row) for row in segment.readings.get(series, [])])
    can_vary = project.metric.is_wall_time or bool(project.cases) or series in segment.varied
    return replace(learned, constant=learned.constant and not can_vary)


def _plain(row: rows.Readings) -> noise.Readings:
    return noise.Readings(row.tree, tuple(row.base), tuple(row.candidate), row.same)
