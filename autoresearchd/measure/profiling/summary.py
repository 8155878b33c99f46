"""Adding up stacks into a profile. Time in a library counts towards the project's line that called it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import NamedTuple, TypeVar

from autoresearchd.base.text import one_line
from autoresearchd.measure.profiling.model import Benchmark, HotFunction, HotLine, Profile
from autoresearchd.measure.profiling.sources import Owner, Sources
from autoresearchd.workspace.toolchains.profiler import Stack

_MOST_BY_OWN = 8
_MOST_BY_TOTAL = 3  # Further functions, whose time is in those that they call.
_MOST_LINES = 6
_MOST_BENCHMARKS = 12
_MOST_NAMED = 2  # Of a function's callers, and of a benchmark's functions.
_SMALLEST_SHARE = 0.01
_LONGEST_NAME = 60
_LONGEST_TEXT = 80

_BENCHMARK = re.compile(r"(Benchmark|test_|bench_|time_)\w*")

_Key = TypeVar("_Key", bound=Hashable)


class _Function(NamedTuple):
    name: str
    file: str
    start: int
    owner: Owner


class _Call(NamedTuple):
    function: _Function
    line: int


class Tally:
    def __init__(self, sources: Sources, *, is_suite: bool) -> None:
        self.weight = 0.0
        self._sources = sources
        self._is_suite = is_suite
        self._editable = 0.0
        self._own: dict[_Function, float] = defaultdict(float)
        self._total: dict[_Function, float] = defaultdict(float)
        self._lines: dict[tuple[str, int], float] = defaultdict(float)
        self._a_line_of: dict[_Function, int] = {}
        self._callers: dict[_Function, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._benchmarks: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._benchmark_weights: dict[str, float] = defaultdict(float)

    def add(self, stack: Stack) -> None:
        calls = self._calls(stack)
        if self._is_suite and (not calls or _is_import(stack)):  # That is no part of any benchmark.
            return
        self.weight += stack.weight
        own_calls = [call for call in calls if call.function.owner != Owner.HARNESS]
        if own_calls:
            self._add_calls(own_calls, stack.weight)
        if self._is_suite and (benchmark := self._benchmark(calls)):
            self._benchmark_weights[benchmark] += stack.weight
            if own_calls:
                self._benchmarks[benchmark][own_calls[-1].function.name] += stack.weight

    def profile(self) -> Profile:
        """Sum up the heaviest functions and lines. Something must have been added."""
        by_own = _heaviest(self._own, _MOST_BY_OWN, self.weight)
        others = {function: weight for function, weight in self._total.items() if function not in by_own}
        by_total = _heaviest(others, _MOST_BY_TOTAL, self.weight)
        lines = _heaviest(self._lines, _MOST_LINES, self.weight)
        return Profile(
            editable_share=self._editable / self.weight,
            functions=[self._hot_function(function) for function in (*by_own, *by_total)],
            lines=[
                HotLine(file=file, line=line, own=share, text=self._text(file, line))
                for (file, line), share in lines.items()
            ],
            benchmarks=self._hot_benchmarks(),
        )

    def _calls(self, stack: Stack) -> list[_Call]:
        """The frames that are in the repository."""
        calls = []
        for frame in stack.frames:
            if source := self._sources.find(frame.file):
                name = one_line(frame.function, _LONGEST_NAME)
                calls.append(_Call(_Function(name, source.path, frame.start, source.owner), frame.line))
        return calls

    def _add_calls(self, calls: list[_Call], weight: float) -> None:
        innermost = calls[-1]
        self._own[innermost.function] += weight
        if innermost.line:
            self._lines[innermost.function.file, innermost.line] += weight

        functions = [call.function for call in calls]
        if any(function.owner == Owner.EDITABLE for function in functions):
            self._editable += weight
        for function in dict.fromkeys(functions):  # Once each, however deep it recurses.
            self._total[function] += weight
        for caller, callee in dict.fromkeys(pairwise(functions)):
            if caller != callee:
                self._callers[callee][caller.name] += weight
        for call in calls:
            if call.line:
                self._a_line_of.setdefault(call.function, call.line)

    def _benchmark(self, calls: list[_Call]) -> str | None:
        """A function that is named like one, or else the harness's line that led here."""
        harness = [call for call in calls if call.function.owner == Owner.HARNESS]
        for call in harness:
            if named := _BENCHMARK.match(call.function.name):
                return named[0]
        for call in reversed(harness):
            if line := call.function.start or call.line:
                return f"{call.function.file}:{line} `{self._text(call.function.file, line)}`"
        return None

    def _hot_function(self, function: _Function) -> HotFunction:
        a_line = self._a_line_of.get(function, 0)
        start = function.start or self._sources.definition(function.file, function.name, a_line)
        return HotFunction(
            name=function.name,
            file=function.file,
            line=start,
            own=self._own[function] / self.weight,
            total=self._total[function] / self.weight,
            callers=list(_heaviest(self._callers[function], _MOST_NAMED, self._total[function])),
            is_editable=function.owner == Owner.EDITABLE,
            body=self._sources.body(function.file, start),
        )

    def _hot_benchmarks(self) -> list[Benchmark]:
        if len(self._benchmarks) < 2:  # There is only one, or they cannot be told apart.
            return []
        weights = {name: self._benchmark_weights[name] for name in self._benchmarks}
        return [
            Benchmark(name=name, functions=_heaviest(self._benchmarks[name], _MOST_NAMED, weights[name]))
            for name in _heaviest(weights, _MOST_BENCHMARKS, whole=max(weights.values()))
        ]

    def _text(self, file: str, line: int) -> str:
        return one_line(self._sources.text(file, line), _LONGEST_TEXT)


def _is_import(stack: Stack) -> bool:
    return any(frame.file.startswith("<frozen importlib") for frame in stack.frames)


def _heaviest(weights: Mapping[_Key, float], most: int, whole: float) -> dict[_Key, float]:
    """The largest shares of `whole`, in order."""
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    shares = {key: weights[key] / whole for key in ranked[:most]}
    return {key: share for key, share in shares.items() if share >= _SMALLEST_SHARE}
