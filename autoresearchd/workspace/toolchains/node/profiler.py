"""Profiling JavaScript with V8's own profiler, which a preloaded script starts in each process and thread.

Node 20 refuses `--cpu-prof` in NODE_OPTIONS, and that flag saves nothing of a worker that a test runner ends.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urlparse

import msgspec
from msgspec import Struct

from autoresearchd.workspace.toolchains.profiler import Frame, Profiler, Stack

_SECONDS_A_SAMPLE = 0.001  # V8's default.
_IDLE = ("(idle)", "(program)")  # A thread that waits in native code shows as the second.
_PRELOAD = Path(__file__).with_name("preload.cjs")


class _Function(Struct, rename="camel"):
    function_name: str
    url: str
    line_number: int  # Counted from 0.


class _Line(Struct):
    line: int
    ticks: int


class _Node(Struct, rename="camel"):
    id: int
    call_frame: _Function
    children: list[int] = []
    position_ticks: list[_Line] = []


class _Report(Struct):
    nodes: list[_Node]  # The first is the root.
    samples: list[int] = []


class NodeProfiler(Profiler):
    name = "V8's profiler"
    why_empty = "the command runs no Node, or sets NODE_OPTIONS itself"

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        preload = json.dumps(str(self.write(_PRELOAD.name, _PRELOAD.read_text())), ensure_ascii=False)
        return {"NODE_OPTIONS": f"--require {preload} {environment.get('NODE_OPTIONS', '')}"}

    def stacks(self) -> Iterator[Stack]:
        for file in self.new_files("*.cpuprofile"):
            try:
                report = msgspec.json.decode(file.read_bytes(), type=_Report)
            except msgspec.DecodeError:  # It was killed as it wrote.
                continue
            yield from _stacks(report)


def _stacks(report: _Report) -> Iterator[Stack]:
    nodes = {node.id: node for node in report.nodes}
    samples = Counter(report.samples)
    waiting: list[tuple[_Node, tuple[Frame, ...]]] = [(root, ()) for root in report.nodes[:1]]
    while waiting:
        node, callers = waiting.pop()
        frame = _frame(node.call_frame)
        waiting += [(nodes[child], (*callers, frame)) for child in node.children]
        if samples[node.id] and frame.function not in _IDLE:
            for line, share in _shares_of_lines(node).items():
                yield Stack((*callers, frame._replace(line=line)), share * samples[node.id] * _SECONDS_A_SAMPLE)


def _shares_of_lines(node: _Node) -> dict[int, float]:
    """V8 knows the line of the innermost function only."""
    ticks = sum(each.ticks for each in node.position_ticks)
    if not ticks:
        return {0: 1.0}
    shares: dict[int, float] = defaultdict(float)
    for each in node.position_ticks:
        shares[each.line] += each.ticks / ticks
    return shares


def _frame(function: _Function) -> Frame:
    file = function.url
    if file.startswith("file:"):
        file = unquote(urlparse(file).path)
    if not file.startswith("/"):
        file = ""
    return Frame(function.function_name or "(anonymous)", file, line=0, start=function.line_number + 1)
