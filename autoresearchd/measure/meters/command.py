"""What all meters share that run the project's own commands: guards, bounds, and keeping to one unit."""

from abc import ABC, abstractmethod
from dataclasses import replace

from autoresearchd.config.choices import Suite
from autoresearchd.config.schema import Guard, Metric, Project
from autoresearchd.log.rows import Baseline
from autoresearchd.log.words import Series
from autoresearchd.measure import units
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.runner import NO_ADDITIONS, Additions, Runner
from autoresearchd.measure.scanner import MetricError, Reading, Scanner, check_bounds
from autoresearchd.process.child import Result
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.process.output import LineReader
from autoresearchd.workspace.failure import last_lines
from autoresearchd.workspace.worktrees import Worktree


class Run:
    """One run of a worktree's commands, with one seed. The guards are read from all that they print."""

    def __init__(self, runner: Runner, worktree: Worktree, seed: int, escort: Escort, guards: list[Guard]) -> None:
        self.worktree = worktree
        self.escort = escort
        self.guards = {guard.name: Scanner(guard.name) for guard in guards}
        self.results: list[Result] = []
        self._runner = runner
        self._seed = seed

    def command(self, command: str, reader: LineReader, additions: Additions = NO_ADDITIONS) -> Result:
        """Run one command, and give each line of its output to the reader."""
        readers = [reader, *(scanner.feed for scanner in self.guards.values())]
        result = self._runner.run(self.worktree, command, self._seed, *readers, escort=self.escort, additions=additions)
        self.results.append(result)
        return result


class CommandMeter(ABC):
    """Runs the measured commands, or the holdout. A subclass says how the metric is read from them."""

    needs_warm_up = True

    def __init__(self, runner: Runner, project: Project, series: Series, unit: str) -> None:
        """Readings are given in `unit` if the first can be converted to that, and else in the first's own."""
        self.metric = project.metric
        self.last_seconds = 0.0  # How long the last run took.
        self.runner = runner
        self.benchmarks: dict[str, str] = {}  # Of a suite, with their units. The first run says which there are.
        self.heading: str | None = None  # That of the metric's first reading.
        self._preferred_unit = unit
        self._units: dict[str, str] = {}
        if series == Series.HOLDOUT:
            self.commands = [project.holdout or ""]
            self.guards = []
            self._bounds = None
        else:
            self.commands = project.measured
            self.guards = project.guards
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
    def read_metric(self, run: Run) -> Readout:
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

    @property
    def suite(self) -> Suite:
        return self.metric.suite if self.metric.is_suite else Suite.NONE

    def keep_to(self, baseline: Baseline) -> None:
        """Take the baseline for the first reading, so that a candidate which changes the unit is the one to fail."""
        self._units[self.metric.label] = baseline.unit
        self.heading = baseline.heading
        self.benchmarks = dict(baseline.benchmarks)

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        run = Run(self.runner, worktree, seed, escort, self.guards)
        try:
            readout = self.read_metric(run)
            if escort.is_alone:
                check_bounds(readout.metric, self._bounds)
            guards = {name: self._in_usual_unit(name, scanner.result()) for name, scanner in run.guards.items()}
        except MetricError as error:
            output = last_lines(run.results[-1].output) if run.results else ""
            raise MetricError(f"{error}\n{output}".rstrip()) from None
        self.last_seconds = sum(result.seconds for result in run.results)
        return replace(readout, guards=guards)

    @staticmethod
    def converted(name: str, reading: Reading, unit: str) -> float:
        value = units.convert(reading.value, reading.unit, unit)
        if value is None:
            raise MetricError(f"{name} came in {reading.unit!r} after {unit!r}; print it in one unit")
        return value

    def readout_of(self, reading: Reading) -> Readout:
        """The readout of a metric that is one number, in the unit of the first."""
        name = self.metric.label
        if self.heading is None:
            self.heading = reading.heading
        if reading.heading != self.heading:  # Nothing says which column that unit is for, so it cannot be converted.
            change = f"from {self.heading!r} to {reading.heading!r}"
            raise MetricError(f"the unit near {name} changed {change}; have the tool keep to one unit")
        if units.convert(reading.value, reading.unit, self._preferred_unit) is not None:
            self._units.setdefault(name, self._preferred_unit)
        return Readout(self._in_usual_unit(name, reading))

    def _in_usual_unit(self, name: str, reading: Reading) -> float:
        return self.converted(name, reading, self._units.setdefault(name, reading.unit))
