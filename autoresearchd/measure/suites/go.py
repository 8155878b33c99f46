"""`go test -bench`. Its text is a fixed format, and its JSON only wraps those lines."""

import re
from collections import defaultdict
from statistics import median

from autoresearchd.measure.suites.tool import BenchmarkTool, Call, Result, loose_pattern

_NAME = re.compile(r"(Benchmark\S*)\s*\t")
_TIME = re.compile(r"\s[0-9]+\t\s*([0-9.]+) ns/op")
_MEMORY = re.compile(r"\t\s*([0-9]+) B/op")
_OF_FUNCTION = re.compile(r"(?:^|\.)(Benchmark.*)")

_SHORT_MILLISECONDS = 100
_LONG_MILLISECONDS = 300
_FEW = 3  # So many benchmarks are skipped for each that runs.


class Go(BenchmarkTool):
    sign = re.compile(r"^Benchmark\S*\s+[0-9]+\t\s*[0-9.]+ ns/op")

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._package = ""
        self._running = ""
        self._repeats: dict[str, list[Result]] = defaultdict(list)

    def variables(self) -> dict[str, str]:
        return {"GOFLAGS": f"-benchtime={self._milliseconds()}ms -benchmem {self.call.environment.get('GOFLAGS', '')}"}

    def arguments(self) -> list[str]:
        can_select = self.calls("go") and self.has_flag("-bench") and not self.has_flag("-args", "-cpu")
        if self.call.wanted and can_select:
            return ["-bench=" + "|".join(map(_pattern, self.call.wanted))]
        return []

    def feed(self, line: str) -> None:
        if line.startswith("pkg: "):
            self._package = line.removeprefix("pkg: ").strip()
        if name := _NAME.match(line):  # If the benchmark prints, its figures come on a later line.
            self._running = f"{self._package}.{self._without_cores(name[1])}".removeprefix(".")
        time = _TIME.search(line)
        if time and self._running:
            memory = _MEMORY.search(line)
            result = Result(float(time[1]), memory=float(memory[1]) if memory else None)
            self._repeats[self._running].append(result)
            self._running = ""

    def results(self) -> dict[str, Result]:
        return {
            name: Result(median(each.value for each in repeats), memory=repeats[0].memory, repeats=len(repeats))
            for name, repeats in self._repeats.items()
        }

    def _milliseconds(self) -> int:
        """Go times by the clock, so on a shared core a turn more or less is some percent of a short run."""
        is_one_of_few = bool(self.arguments()) and _FEW * len(self.call.wanted) <= len(self.call.unwanted)
        return _LONG_MILLISECONDS if is_one_of_few else _SHORT_MILLISECONDS

    def _without_cores(self, name: str) -> str:
        """Go adds the number of cores that it may use, unless that is one, as it is on a shared core."""
        cores = self.call.environment.get("GOMAXPROCS") or str(self.call.cores)
        if cores == "1" or self.has_flag("-cpu"):
            return name
        return name.removesuffix(f"-{cores}")


def _pattern(name: str) -> str:
    """Go matches each level of "BenchmarkParse/large" by itself."""
    without_package = _OF_FUNCTION.findall(name)[0]
    return "/".join(f"^{loose_pattern(level)}$" for level in without_package.split("/"))
