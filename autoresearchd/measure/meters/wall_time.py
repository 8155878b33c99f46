"""The meter for a project that names no metric: how long its commands take."""

from autoresearchd.config.schema import Metric
from autoresearchd.log import wording
from autoresearchd.measure.meters.command import CommandMeter, RunCommand
from autoresearchd.measure.scanner import Reading
from autoresearchd.workspace.toolchains import table as toolchains


class WallTime(CommandMeter):
    @staticmethod
    def suits(metric: Metric) -> bool:
        return metric.is_wall_time

    @staticmethod
    def describe(metric: Metric, commands: list[str]) -> str:
        if note := toolchains.timing_note(commands):
            return f"The metric is the time of {wording.commands(commands)}, in seconds. {note}"
        return f"The metric is the wall time of {wording.commands(commands)}."

    def read_metric(self, run: RunCommand) -> Reading:
        stopwatch = toolchains.stopwatch(self.commands)
        for command in self.commands:
            result = run(command, stopwatch.feed)
            stopwatch.stop(command, result.seconds)
        return Reading(round(stopwatch.seconds, 6))

    @staticmethod
    def warning(commands: list[str], value: float) -> str | None:
        return toolchains.too_brief(commands, value)
