"""What the readers share."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from autoresearchd.base.text import one_line
from autoresearchd.measure.diagnostics.model import Error, Stage

# The numbers in "line 12", "a.py:12:5" and "0x7fe723fb", which change while the error stays the same.
_POSITION = re.compile(r"(?<=\bline )\d+|(?<=\w):\d+(?::\d+)?|\b0x[0-9a-f]{6,}")
# 2 failed
_COUNT = re.compile(r"\b(\d{1,9}) ([a-z]+)")

_T = TypeVar("_T")


@dataclass(frozen=True)
class Diagnostic:
    """A message of a compiler or a checker about one line of a file."""

    file: str
    line: str | None
    message: str
    rule: str = ""

    def error(self, stage: Stage) -> Error:
        key = f"{self.file.removeprefix('./')}: {_POSITION.sub('', self.message)}"
        return Error(stage, key, one_line(self._text()), self.file)

    def _text(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}: {self.message}"
        if self.file:
            return f"{self.file}: {self.message}"
        return self.message


@dataclass(frozen=True)
class Cause:
    """What a failing test printed about its failure, and the file that this points to."""

    detail: str = ""
    file: str = ""


def failure(name: str, detail: str = "", file: str = "", stage: Stage = Stage.TESTS) -> Error:
    """Makes an error that is known by its name alone: a test is the same error however it fails."""
    text = f"{name}: {detail}" if detail else f"{name} fails"
    return Error(stage, name, one_line(text), file)


def totals_in(summary: str) -> Counter[str]:
    """Reads the numbers of a summary such as "2 failed, 3 errors". Nouns lose their plural."""
    return Counter({word.removesuffix("s"): int(number) for number, word in _COUNT.findall(summary)})


def matches(pattern: re.Pattern[str], lines: Sequence[str]) -> list[re.Match[str]]:
    """Returns the match of each line that begins with the pattern."""
    found = [pattern.match(line) for line in lines]
    return [match for match in found if match]


def last(items: list[_T], count: int) -> list[_T]:
    """Returns the last `count` items. Unlike `items[-count:]`, it returns none for a count of 0."""
    start = max(len(items) - count, 0)
    return items[start:]


def blank(lines: list[str], start: int, end: int) -> None:
    """Empties the lines that a test runner printed, so that no other reader takes a test's output for its tool's."""
    for index in range(start, end):
        lines[index] = ""
