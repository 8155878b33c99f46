"""What one run of a command showed, and what it could not show."""

from enum import IntEnum, StrEnum

import msgspec

_MOST_UNNAMED = 200_000  # A summary may claim any number of errors, and each one costs memory.
_USE_MARK = " #"  # Stands between a tool and its number, as in "mypy #2".


class Stage(StrEnum):
    """The kinds of error, in the order in which they are best repaired."""

    BUILD = "build"
    TYPES = "types"
    TESTS = "tests"
    LINT = "lint"


STAGES = tuple(Stage)


class Tool(StrEnum):
    """The tools whose output is understood."""

    PYTEST = "pytest"
    UNITTEST = "unittest"
    MYPY = "mypy"
    RUFF = "ruff"
    RUFF_FORMAT = "ruff format"
    GO = "go"
    GO_TEST = "go test"
    GO_VET = "go vet"
    CARGO = "cargo"
    CARGO_TEST = "cargo test"
    CLIPPY = "clippy"
    TSC = "tsc"
    ESLINT = "eslint"
    JEST = "jest"
    VITEST = "vitest"
    UNKNOWN = ""  # The tool behind a failure that nothing explains.


class Depth(IntEnum):
    """How far a tool must get to find an error. An error often hides those that lie deeper."""

    NOWHERE = 0
    LOAD = 1
    SYNTAX = 2
    NAMES = 3
    COMPILE = 4
    BORROW = 5
    LATE = 6
    # The numbers in between are for Rust's binaries and tests, whose errors lie deeper by LATE than a library's.
    CRASH = 20
    CHECK = 21


class Error(msgspec.Struct, frozen=True):
    stage: Stage
    key: str  # Survives shifted lines and another folder. It need not be unique.
    text: str
    file: str = ""


class LocatedError(msgspec.Struct, frozen=True):
    """An error, with what is needed to tell whether another run would have shown it."""

    error: Error
    tool: str
    place: str  # What the tool handles as a whole: a file, a package or a test binary.
    depth: int
    rule: str  # Errors of one rule in one place may be rewordings of each other.

    @property
    def identity(self) -> tuple[str, str]:
        """The tool and the error's key, by which the same error is known in another run."""
        return self.tool, self.error.key


class Gap(msgspec.Struct, frozen=True):
    """Something that a tool left unchecked.

    With a `place`, the tool looked no deeper than `depth` there. Without one, that holds for every place but `at`.
    """

    tool: str
    depth: int
    place: str = ""
    at: str = ""  # Where it stopped. Two runs that stop at the same point have seen the same.


class Tally(msgspec.Struct):
    """A test runner's counts. A skipped test has not run."""

    ran: int = 0
    passed: int = 0
    skipped: int = 0
    shuffled: bool = False  # If so, how many passed before an early stop is luck.


class Notes(msgspec.Struct):
    """What the readers of the tools' output write down."""

    errors: list[LocatedError] = []
    gaps: set[Gap] = set()
    # The tools that were seen, and whether each is loud: a loud tool prints something on success too.
    tools: dict[str, bool] = {}
    tallies: dict[str, Tally] = {}
    passing: set[tuple[str, str]] = set()  # The tool and the key of each test that was seen to pass.
    skipping: set[tuple[str, str]] = set()  # The same, of each test that was seen to be skipped.
    built: set[str] = set()  # The places that were seen to compile.

    def begin(self, tool: Tool, *, loud: bool = True) -> str:
        """Notes one use of a tool and returns its name, which is numbered if the command has used the tool before."""
        name: str = tool
        if tool in self.tools:
            name = f"{tool}{_USE_MARK}{len(self.tools) + 1}"
        self.tools[name] = loud
        return name

    def add(self, tool: str, error: Error, place: str = "", depth: int = Depth.CHECK, rule: str = "") -> None:
        self.tools.setdefault(tool, False)
        self.errors.append(LocatedError(error, tool, place, depth, rule))

    def add_blocker(self, tool: str, error: Error, place: str, depth: int, *, stops: bool = False) -> None:
        """Adds an error that hides the deeper ones in its place and, if the tool `stops` there, those elsewhere."""
        self.add(tool, error, place, depth)
        self.gaps.add(Gap(tool, depth, place))
        if stops and place:
            self.gaps.add(Gap(tool, Depth.LOAD, at=place))

    def add_unnamed(self, tool: str, stage: Stage, number: int, depth: int = Depth.CHECK) -> None:
        """Adds the errors that a summary counts and the output does not list. A number below 1 adds none."""
        error = Error(stage, f"unnamed {stage}", f"{tool} counts an error that its output does not name")
        room = _MOST_UNNAMED - len(self.errors)
        for _ in range(min(number, room)):
            self.add(tool, error, depth=depth)


class Run(msgspec.Struct):
    """One run of one command."""

    command: str
    ok: bool
    errors: list[Error]
    understood: bool  # False if the only error is the one that stands for a failure that no reader explains.
    notes: Notes = msgspec.field(default_factory=Notes)
    order: list[str] = []  # The tools in the order in which the command, or its echo in the output, names them.


def tool_of(use: str) -> str:
    """Returns the tool behind a name that `Notes.begin` gave: "mypy" for "mypy #2"."""
    return use.partition(_USE_MARK)[0]
