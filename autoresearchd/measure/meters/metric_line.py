"""The meter for a number that the commands print, found by its name or by a pattern."""

from autoresearchd.config.schema import Metric
from autoresearchd.log import wording
from autoresearchd.measure.meters.command import CommandMeter, Run
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.scanner import Scanner


class MetricLine(CommandMeter):
    @staticmethod
    def suits(metric: Metric) -> bool:
        return metric.is_one_number

    @staticmethod
    def describe(metric: Metric, commands: list[str]) -> str:
        printer = wording.commands(commands)
        if metric.name is None:
            return f"The metric is the number that `{metric.pattern}` finds in the output of {printer}."
        return f"The metric is `{metric.label}`, printed by {printer}."

    def read_metric(self, run: Run) -> Readout:
        scanner = Scanner(self.metric.label, self.metric.pattern)
        for command in self.commands:
            run.command(command, scanner.feed)
        return self.readout_of(scanner.result())

    @staticmethod
    def has_reading(metric: Metric, output: str) -> bool:
        scanner = Scanner(metric.label, metric.pattern)
        for line in output.splitlines():
            scanner.feed(line)
        return scanner.has_seen
