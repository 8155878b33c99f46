"""What a profile holds. Every share is a fraction of all that was sampled."""

from msgspec import Struct

LITTLE = 0.2  # An editable share below this leaves an agent little to gain.


class HotFunction(Struct, kw_only=True):
    name: str
    file: str  # Relative to the project's folder.
    line: int  # Its first, or 0 if that is not known.
    own: float  # With the libraries and builtins that it calls.
    total: float  # With the project's functions too.
    callers: list[str]  # The heaviest first.
    is_editable: bool
    body: list[str]  # Those of its lines that the file has nowhere else. They show whether a patch touches it.


class HotLine(Struct, kw_only=True):
    file: str
    line: int
    own: float
    text: str


class Benchmark(Struct, kw_only=True):
    name: str
    functions: dict[str, float]  # The own shares of its hottest, as fractions of this benchmark.


class Profile(Struct, kw_only=True):
    profiler: str = ""
    counts: str = ""  # What the shares are of.
    editable_share: float | None = None  # In or called from code that an agent may edit. None if nothing was sampled.
    functions: list[HotFunction] = []
    lines: list[HotLine] = []
    benchmarks: list[Benchmark] = []
    is_partial: bool = False  # The run was ended early.
    output: str = ""  # Of the user's own command.
    failure: str = ""  # Why there is no profile.
