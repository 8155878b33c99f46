"""The meter for a project that names no metric: how long its commands take."""

from autoresearchd.config.choices import Suite
from autoresearchd.config.schema import Metric
from autoresearchd.log import wording
from autoresearchd.measure.meters.command import CommandMeter, Run
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.scanner import Reading
from autoresearchd.measure.suites import table as suites
from autoresearchd.workspace.toolchains import table as toolchains


class SuiteFound(Exception):
    """The run was cut short, as it is a benchmark tool's. Those run for a fixed time, which says nothing."""

    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        self.suite = suite


class WallTime(CommandMeter):
    looks_for_suite = False

    @staticmethod
    def suits(metric: Metric) -> bool:
        return metric.is_wall_time

    @staticmethod
    def describe(metric: Metric, commands: list[str]) -> str:
        if note := toolchains.timing_note(commands):
            return f"The metric is the time of {wording.commands(commands)}, in seconds. {note}"
        return f"The metric is the wall time of {wording.commands(commands)}."

    def read_metric(self, run: Run) -> Readout:
        stopwatch = toolchains.stopwatch(self.commands)

        def read_line(line: str) -> None:
            if self.looks_for_suite and (suite := suites.that_prints(line)):
                raise SuiteFound(suite)
            stopwatch.feed(line)

        for command in self.commands:
            result = run.command(command, read_line)
            stopwatch.stop(command, result.seconds)
        return self.readout_of(Reading(round(stopwatch.seconds, 6)))

    @staticmethod
    def warning(commands: list[str], value: float) -> str | None:
        return toolchains.too_brief(commands, value)
