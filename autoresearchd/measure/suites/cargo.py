"""`cargo bench`, with criterion or with Rust's own harness, libtest."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from msgspec import Struct

from autoresearchd.base import tree
from autoresearchd.measure.suites.tool import BenchmarkTool, Call, Result, any_of, numbered, read_json, unnumbered

_CRITERION_VERSION = re.compile(r'^name = "criterion"\nversion = "([0-9]+)\.([0-9]+)', re.MULTILINE)
_TAKES_FRACTIONS_FROM = (0, 5)
_FLAGS_WITH_VALUE = "--bench -p --package -F --features --target --target-dir --profile --manifest-path -j".split()
_LIBTEST_RESULT = re.compile(r"^test (\S+)\s+\.\.\. bench:\s+([0-9,.]+) ns/iter")


class _Identity(Struct):
    full_id: str


class _Estimate(Struct):
    point_estimate: float


class _Estimates(Struct):
    median: _Estimate


class _Cargo(BenchmarkTool):
    def is_called(self) -> bool:
        return self.calls("cargo") and "bench" in self.call.words

    def separator(self) -> list[str]:
        """What ends Cargo's own arguments."""
        if "--" in self.call.words:
            return []
        return ["--"]


class Criterion(_Cargo):
    sign = re.compile(r"^Benchmarking .*: Warming up for ")

    def variables(self) -> dict[str, str]:
        return {"CRITERION_HOME": str(self.call.reports_as_seen)}

    def flags(self) -> list[str]:
        seconds = "0.2" if self._version() >= _TAKES_FRACTIONS_FROM else "1"
        short = {"--warm-up-time": seconds, "--measurement-time": seconds, "--sample-size": "10"}
        flags = self.unless_given(short | {"--nresamples": "1001"})
        if not self.has_flag("--noplot", "-n"):
            flags.append("--noplot")
        return flags

    def arguments(self) -> list[str]:
        if not self.is_called():
            return []
        arguments = self.separator() + self.flags()
        if not self.has_flag("--bench"):
            # Cargo would hand the flags to the library's own harness too, which refuses them.
            if self.has_flag("--", "--benches", "--lib", "--all-targets"):
                return []
            arguments = ["--bench", "*", *arguments]
        if self.call.wanted and not self._may_have_filter():
            arguments.append(f"^{any_of(self.call.wanted)}$")
        return arguments

    def results(self) -> dict[str, Result]:
        results = {}
        for file in tree.files(self.call.reports):
            if not file.match("new/benchmark.json"):
                continue
            estimates = read_json(file.with_name("estimates.json"), _Estimates)
            results[read_json(file, _Identity).full_id] = Result(estimates.median.point_estimate)
        return results

    def _version(self) -> tuple[int, int]:
        """The oldest that the lock file names. Before the first build there may be none."""
        for folder in (self.call.folder, *self.call.folder.parents):
            lock = folder / "Cargo.lock"
            if lock.is_file():
                found = _CRITERION_VERSION.findall(lock.read_text(errors="replace"))
                return min(((int(major), int(minor)) for major, minor in found), default=(0, 0))
        return (0, 0)

    def _may_have_filter(self) -> bool:
        """Criterion takes only one."""
        words = self.call.words[self.call.words.index("bench") :]
        return any(not word.startswith("-") and previous not in _FLAGS_WITH_VALUE for previous, word in pairwise(words))


class Libtest(_Cargo):
    """It reports a median already. Its JSON needs an unstable flag, and its length cannot be set."""

    sign = _LIBTEST_RESULT

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._results: list[tuple[str, Result]] = []

    def arguments(self) -> list[str]:
        if self.call.wanted and self.is_called():
            return [*self.separator(), *map(unnumbered, self.call.wanted)]
        return []

    def feed(self, line: str) -> None:
        if found := _LIBTEST_RESULT.match(line):
            self._results.append((found[1], Result(float(found[2].replace(",", "")))))

    def results(self) -> dict[str, Result]:
        repeats = Counter(name for name, _ in self._results)
        return numbered((name, replace(result, repeats=repeats[name])) for name, result in self._results)
