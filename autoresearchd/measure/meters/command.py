"""What all meters share that run the project's own commands: guards, bounds, and keeping to one unit."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from autoresearchd.config.schema import Metric, Project
from autoresearchd.log.rows import Baseline
from autoresearchd.log.words import Series
from autoresearchd.measure import units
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

    def __init__(self, runner: Runner, project: Project, series: Series, unit: str) -> None:
        """Readings are given in `unit` if the first can be converted to that, and else in the first's own."""
        self.metric = project.metric
        self.last_seconds = 0.0  # How long the last run took.
        self._runner = runner
        self.heading: str | None = None  # That of the metric's first reading.
        self._preferred_unit = unit
        self._units: dict[str, str] = {}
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

    def keep_to(self, baseline: Baseline) -> None:
        """Take the baseline for the first reading, so that a candidate which changes the unit is the one to fail."""
        self._units[self.metric.label] = baseline.unit
        self.heading = baseline.heading

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        scanners = {guard.name: Scanner(guard.name) for guard in self._guards}
        guard_readers = [scanner.feed for scanner in scanners.values()]
        results: list[Result] = []

        def run(command: str, reader: LineReader) -> Result:
            result = self._runner.run(worktree, command, seed, reader, *guard_readers, escort=escort)
            results.append(result)
            return result

        try:
            value = self._metric_value(self.read_metric(run))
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
        value = units.convert(reading.value, reading.unit, unit)
        if value is None:
            raise MetricError(f"{name} came in {reading.unit!r} after {unit!r}; print it in one unit")
        return value

    def _metric_value(self, reading: Reading) -> float:
        name = self.metric.label
        if self.heading is None:
            self.heading = reading.heading
        if reading.heading != self.heading:  # Nothing says which column that unit is for, so it cannot be converted.
            change = f"from {self.heading!r} to {reading.heading!r}"
            raise MetricError(f"the unit near {name} changed {change}; have the tool keep to one unit")
        if units.convert(reading.value, reading.unit, self._preferred_unit) is not None:
            self._units.setdefault(name, self._preferred_unit)
        return self._in_usual_unit(name, reading)
