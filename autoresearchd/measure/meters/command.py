"""What all meters share that run the project's own commands: guards, bounds, and keeping to one unit."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from autoresearchd.config.schema import Metric, Project
from autoresearchd.log.words import Series
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.runner import Runner
from autoresearchd.measure.scanner import MetricError, Reading, Scanner, check_bounds
from autoresearchd.process.child import Result
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.process.output import LineReader
from autoresearchd.workspace.failure import last_lines
from autoresearchd.workspace.worktrees import Worktree

RunCommand = Callable[[str, LineReader], Result]
"""Runs one command, and gives each line of its output to the reader."""


class CommandMeter(ABC):
    """Runs the measured commands, or the holdout. A subclass says how the metric is read from them."""

    needs_warm_up = True

    def __init__(self, runner: Runner, project: Project, series: Series, unit: str | None) -> None:
        """Readings must come in `unit`. If that is None, the first reading sets it."""
        self.metric = project.metric
        self.last_seconds = 0.0  # How long the last run took.
        self._runner = runner
        self._units = {} if unit is None else {self.metric.label: unit}
        if series == Series.HOLDOUT:
            self.commands = [project.holdout or ""]
            self._guards = []
            self._bounds = None
        else:
            self.commands = project.measured
            self._guards = project.guards
            self._bounds = self.metric.bounds

    @staticmethod
    @abstractmethod
    def suits(metric: Metric) -> bool:
        """Whether this is the meter for a metric."""

    @staticmethod
    @abstractmethod
    def describe(metric: Metric, commands: list[str]) -> str:
        """Tell an agent what is measured, in a sentence or two."""

    @abstractmethod
    def read_metric(self, run: RunCommand) -> Reading:
        """Run each of `self.commands` once, and return the metric."""

    @staticmethod
    def warning(commands: list[str], value: float) -> str | None:
        """What is wrong with a baseline's reading, if experiments could not gain much on it."""
        return None

    @staticmethod
    def has_reading(metric: Metric, output: str) -> bool:
        """Whether a command that failed had got as far as printing the metric."""
        return False

    @property
    def unit(self) -> str:
        return self._units.get(self.metric.label, "")

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        scanners = {guard.name: Scanner(guard.name) for guard in self._guards}
        guard_readers = [scanner.feed for scanner in scanners.values()]
        results: list[Result] = []

        def run(command: str, reader: LineReader) -> Result:
            result = self._runner.run(worktree, command, seed, reader, *guard_readers, escort=escort)
            results.append(result)
            return result

        try:
            value = self._in_usual_unit(self.metric.label, self.read_metric(run))
            if escort.is_alone:
                check_bounds(value, self._bounds)
            guards = {name: self._in_usual_unit(name, scanner.result()) for name, scanner in scanners.items()}
        except MetricError as error:
            output = last_lines(results[-1].output)
            raise MetricError(f"{error}\n{output}".rstrip()) from None
        self.last_seconds = sum(result.seconds for result in results)
        return Readout(value, guards)

    def _in_usual_unit(self, name: str, reading: Reading) -> float:
        unit = self._units.setdefault(name, reading.unit)
        if reading.unit != unit:
            raise MetricError(f"{name} came in {reading.unit!r} after {unit!r}; print it in one unit")
        return reading.value
