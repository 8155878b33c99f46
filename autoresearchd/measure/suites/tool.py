"""The base class of the benchmark tools, and what they share."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec

from autoresearchd.measure import units
from autoresearchd.measure.scanner import MetricError

_REPORT = "report.json"
_SPECIAL_IN_REGEX = re.compile(r"[^\w /:,=<>-]")

T = TypeVar("T")


class NoReport(MetricError):
    """The tool wrote none, perhaps because our flags did not reach it."""


@dataclass(frozen=True)
class Result:
    """What one run gave for one benchmark."""

    value: float
    unit: str = "ns"
    memory: float | None = None  # In bytes.
    repeats: int = 1  # How often its name was printed. The code under test could print a result of its own.


@dataclass(frozen=True)
class Call:
    """One run of one command."""

    words: Sequence[str]  # Of the program that would get any flags that we append.
    folder: Path  # The project's, in the worktree.
    environment: Mapping[str, str]
    cores: int  # That it may use.
    is_alone: bool  # If not, it takes turns on a core with the other side.
    reports: Path  # A new and empty folder, so that no file of an earlier run can be read.
    reports_as_seen: Path  # By the command, which may be in the sandbox.
    wanted: Sequence[str]  # The benchmarks that have to run. Empty for all.
    unwanted: Sequence[str]


class BenchmarkTool(ABC):
    """Attends one call. Variables reach the tool through any wrapper, so they are preferred to flags."""

    sign: ClassVar[re.Pattern[str] | None] = None  # A line of output by which the tool is recognised.

    def __init__(self, call: Call) -> None:
        self.call = call
        self.report_path = str(call.reports_as_seen / _REPORT)

    def variables(self) -> dict[str, str]:
        return {}

    def flags(self) -> list[str]:
        """Those that ask for a report and a short run. A wrapper may pass them on."""
        return []

    def arguments(self) -> list[str]:
        """What to append to the command: nothing, unless it ends in a call of this tool."""
        return []

    def feed(self, line: str) -> None:  # noqa: B027  # Most tools write a file.
        """Take a line of output."""

    @abstractmethod
    def results(self) -> dict[str, Result]:
        """By the name of each benchmark that ran, which is the same in every worktree. Raises MetricError."""

    def calls(self, program: str) -> bool:
        """Whether a word of the command names a program that matches this regular expression."""
        return any(re.fullmatch(program, os.path.basename(word)) for word in self.call.words)

    def has_flag(self, *flags: str) -> bool:
        return any(word.partition("=")[0] in flags for word in self.call.words)

    def unless_given(self, settings: Mapping[str, str]) -> list[str]:
        """Flags with their values, but for those that the user wrote."""
        words = []
        for flag, value in settings.items():
            if not self.has_flag(flag):
                words += [flag, value]
        return words

    def report(self, shape: type[T]) -> T:
        return read_json(self.call.reports / _REPORT, shape)


def read_json(file: Path, shape: type[T]) -> T:
    if not file.is_file() or not file.stat().st_size:
        raise NoReport("it wrote no report")
    try:
        return msgspec.json.decode(file.read_bytes(), type=shape)
    except msgspec.DecodeError as error:
        raise MetricError(f"its report has a layout that is not known here ({error})") from None


def nanoseconds(value: float, unit: str) -> float:
    converted = units.convert(value, unit, "ns")
    if converted is None:
        raise MetricError(f"it reports in {unit!r}, which is no unit of time")
    return converted


def loose_pattern(name: str) -> str:
    """A regular expression for a name, in any tool's dialect. It may match other names too, which costs only time."""
    return _SPECIAL_IN_REGEX.sub(".", name)


def any_of(names: Iterable[str]) -> str:
    return f"({'|'.join(map(loose_pattern, names))})"


def numbered(results: Iterable[tuple[str, Result]]) -> dict[str, Result]:
    """Tell benchmarks of one name apart by their order: "x", "x #2"."""
    by_name: dict[str, Result] = {}
    for name, result in results:
        unique = name
        number = 1
        while unique in by_name:
            number += 1
            unique = f"{name} #{number}"
        by_name[unique] = result
    return by_name


def unnumbered(name: str) -> str:
    return re.sub(r" #[0-9]+$", "", name)
