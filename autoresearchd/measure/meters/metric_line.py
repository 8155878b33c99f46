"""The meter for a number that the commands print, found by its name or by a pattern."""

from autoresearchd.config.schema import Metric
from autoresearchd.log import wording
from autoresearchd.measure.meters.command import CommandMeter, RunCommand
from autoresearchd.measure.scanner import Reading, Scanner


class MetricLine(CommandMeter):
    @staticmethod
    def suits(metric: Metric) -> bool:
        return not metric.is_wall_time

    @staticmethod
    def describe(metric: Metric, commands: list[str]) -> str:
        printer = wording.commands(commands)
        if metric.name is None:
            return f"The metric is the number that `{metric.pattern}` finds in the output of {printer}."
        return f"The metric is `{metric.label}`, printed by {printer}."

    def read_metric(self, run: RunCommand) -> Reading:
        scanner = Scanner(self.metric.label, self.metric.pattern)
        for command in self.commands:
            run(command, scanner.feed)
        return scanner.result()

    @staticmethod
    def has_reading(metric: Metric, output: str) -> bool:
        scanner = Scanner(metric.label, metric.pattern)
        for line in output.splitlines():
            scanner.feed(line)
        return scanner.has_seen
