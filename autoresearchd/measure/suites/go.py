"""`go test -bench`. Its text is a fixed format, and its JSON only wraps those lines."""

import re
from collections import defaultdict
from statistics import median

from autoresearchd.measure.suites.tool import Call, Result, Tool, loose_pattern

_NAME = re.compile(r"(Benchmark\S*)\s*\t")
_TIME = re.compile(r"\s[0-9]+\t\s*([0-9.]+) ns/op")
_MEMORY = re.compile(r"\t\s*([0-9]+) B/op")
_OF_FUNCTION = re.compile(r"(?:^|\.)(Benchmark.*)")


class Go(Tool):
    sign = re.compile(r"^Benchmark\S*\s+[0-9]+\t\s*[0-9.]+ ns/op")

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._package = ""
        self._running = ""
        self._repeats: dict[str, list[Result]] = defaultdict(list)

    def variables(self) -> dict[str, str]:
        return {"GOFLAGS": f"-benchtime=100ms -benchmem {self.call.environment.get('GOFLAGS', '')}"}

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
