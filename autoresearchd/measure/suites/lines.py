"""A program of the user's own, of which every `METRIC name=value` is a benchmark."""

import re

from autoresearchd.measure.scanner import MetricError, Scanner
from autoresearchd.measure.suites.tool import BenchmarkTool, Call, Result

_NAME = re.compile(r"\s([^\s=]+)\s*=")
_MOST_NAMES = 1000


class Lines(BenchmarkTool):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._scanners: dict[str, Scanner] = {}

    def feed(self, line: str) -> None:
        if not line.lstrip().startswith("METRIC "):
            return
        for name in _NAME.findall(line):
            if name not in self._scanners and len(self._scanners) <= _MOST_NAMES:
                self._scanners[name] = Scanner(name)
            if name in self._scanners:
                self._scanners[name].feed(line)

    def results(self) -> dict[str, Result]:
        if len(self._scanners) > _MOST_NAMES:
            raise MetricError(f"it prints more than {_MOST_NAMES} names")
        readings = {name: scanner.result() for name, scanner in self._scanners.items()}
        return {name: Result(reading.value, reading.unit) for name, reading in readings.items()}
