"""What one run of a command showed, and what it could not show."""

import re
from enum import StrEnum

import msgspec

from autoresearchd.base.text import one_line


class Stage(StrEnum):
    """The kinds of error, in the order in which they are best repaired."""

    BUILD = "build"
    TYPES = "types"
    TESTS = "tests"
    LINT = "lint"


STAGES = tuple(Stage)

# Depths: how far a tool must get to find an error. An error often hides those that lie deeper.
NOWHERE, LOAD, SYNTAX, NAMES, COMPILE, BORROW, LATE = range(7)
CRASH, CHECK = 20, 21

UNKNOWN = ""  # The tool behind a failure that nothing explains.

_MOST_UNNAMED = 200_000
_POSITION = re.compile(r"(?<=\bline )\d+|(?<=\w):\d+(?::\d+)?|\b0x[0-9a-f]{6,}")


class Error(msgspec.Struct, frozen=True):
    stage: Stage
    key: str  # Survives shifted lines and another folder. It need not be unique.
    text: str
    file: str = ""


class Finding(msgspec.Struct, frozen=True):
    error: Error
    tool: str
    place: str  # What the tool handles as a whole: a file, a package or a test binary.
    depth: int
    rule: str  # Errors of one rule in one place may be rewordings of each other.


class Gap(msgspec.Struct, frozen=True):
    """The tool did not look deeper than `depth` in `place`, or, without a place, anywhere but in `at`."""

    tool: str
    depth: int
    place: str = ""
    at: str = ""  # Where it stopped. Two runs that stop at the same point have seen the same.


class Tally(msgspec.Struct):
    ran: int = 0
    passed: int = 0
    skipped: int = 0
    shuffled: bool = False  # If so, how many passed before an early stop is luck.


class Notes(msgspec.Struct):
    """What the readers of the tools' output write down."""

    findings: list[Finding] = []
    gaps: set[Gap] = set()
    tools: dict[str, bool] = {}  # Those seen, and whether they would have printed something on success too.
    tallies: dict[str, Tally] = {}
    passing: set[tuple[str, str]] = set()  # Tools and keys of tests.
    skipping: set[tuple[str, str]] = set()
    built: set[str] = set()  # Places seen to compile.

    def begin(self, tool: str, *, loud: bool = True) -> str:
        """A name for one use of a tool, as a command may use it twice."""
        name = f"{tool} #{len(self.tools) + 1}" if tool in self.tools else tool
        self.tools[name] = loud
        return name

    def add(self, tool: str, error: Error, place: str = "", depth: int = CHECK, rule: str = "") -> None:
        self.tools.setdefault(tool, False)
        self.findings.append(Finding(error, tool, place, depth, rule))

    def add_blocker(self, tool: str, error: Error, place: str, depth: int, *, stops: bool = False) -> None:
        """An error that hides the deeper ones in its place and, if the tool `stops` there, all others."""
        self.add(tool, error, place, depth)
        self.gaps.add(Gap(tool, depth, place))
        if stops and place:
            self.gaps.add(Gap(tool, LOAD, at=place))

    def add_unnamed(self, tool: str, stage: Stage, number: int, depth: int = CHECK) -> None:
        """Errors that a summary counts and the output does not list."""
        error = Error(stage, f"unnamed {stage}", f"{tool} counts an error that its output does not name")
        for _ in range(min(number, _MOST_UNNAMED - len(self.findings))):
            self.add(tool, error, depth=depth)


class Run(msgspec.Struct):
    command: str
    ok: bool
    errors: list[Error]
    understood: bool  # The errors are a known tool's, not the one that stands for a failing command.
    notes: Notes = msgspec.field(default_factory=Notes)
    order: list[str] = []  # Tools as the command, or its echo in the output, names them.


def diagnostic(stage: Stage, file: str, line: str | None, message: str) -> Error:
    where = f"{file}:{line}" if line else file
    key = f"{file.removeprefix('./')}: {_POSITION.sub('', message)}"
    return Error(stage, key, one_line(f"{where}: {message}" if where else message), file)


def failure(name: str, detail: str = "", file: str = "", stage: Stage = Stage.TESTS) -> Error:
    """A test is the same error however it fails."""
    return Error(stage, name, one_line(f"{name}: {detail}" if detail else f"{name} fails"), file)


def numbers(summary: str) -> dict[str, int]:
    """From `2 failed, 1 error`. Nouns lose their plural."""
    return {word.removesuffix("s"): int(number) for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", summary)}


def claim(lines: list[str], start: int, end: int) -> None:
    """Blank what a test runner printed, so that no other reader takes a test's output for its tool's."""
    lines[start:end] = [""] * (end - start)
