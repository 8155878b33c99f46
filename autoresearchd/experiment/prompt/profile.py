"""A profile in words, with marks where earlier attempts went."""

from collections.abc import Iterator
from itertools import pairwise

from unidiff.errors import UnidiffParseError

from autoresearchd.base.text import bullets, fit, one_line, quoted
from autoresearchd.git import patch
from autoresearchd.git.patch import Hunk, Sign
from autoresearchd.log import records, rows
from autoresearchd.log.fold.past import Past
from autoresearchd.measure.profiling.model import Benchmark, HotFunction, HotLine, Profile

_MOST_BYTES = 3000
_MOST_MARKS = 3
_LONGEST_PATH = 100


def describe(profile: Profile, past: Past) -> str:
    if profile.failure:
        return f"No profile could be taken: {profile.failure}. Find where the time goes before you change anything."
    if profile.output:
        return fit(f"As {profile.profiler} prints it:\n\n{quoted(profile.output)}", _MOST_BYTES)

    attempts = _Attempts(past, {function.file for function in profile.functions})
    lists = {
        "Functions, by own share (with the libraries that they call) and total share:": [
            _function(function, attempts.at(function)) for function in profile.functions
        ],
        "Lines:": [_line(line) for line in profile.lines],
        "By benchmark, as shares of each:": [_benchmark(benchmark) for benchmark in profile.benchmarks],
    }
    while len((text := _joined(profile, lists)).encode()) > _MOST_BYTES:
        max(lists.values(), key=len).pop()
    return text


def _joined(profile: Profile, lists: dict[str, list[str]]) -> str:
    lead = (
        f"Of the measured run's {profile.counts}, by {profile.profiler}, "
        f"{profile.editable_share or 0:.0%} is in or called from code that you may edit."
    )
    if profile.is_partial:
        lead += " Only the start of the run was seen."
    parts = [f"{heading}\n{bullets(items)}" for heading, items in lists.items() if items]
    return "\n\n".join([lead, *parts])


def _function(function: HotFunction, attempts: list[rows.Experiment]) -> str:
    text = f"{function.own:.0%} own, {function.total:.0%} total: `{function.name}` ({place(function)})"
    if function.callers:
        text += ", from " + " and ".join(f"`{caller}`" for caller in function.callers)
    if not function.is_editable:
        text += ". Out of scope"
    if attempts:
        text += ". Tried in " + ", ".join(f"#{row.id} ({row.status})" for row in attempts[-_MOST_MARKS:])
    if len(attempts) > _MOST_MARKS:
        text += f" and {len(attempts) - _MOST_MARKS} more"
    return text


def _line(line: HotLine) -> str:
    text = f"{line.own:.0%}: {place(line)}"
    if line.text:
        text += f" `{line.text}`"
    return text


def _benchmark(benchmark: Benchmark) -> str:
    shares = ", ".join(f"`{name}` {share:.0%}" for name, share in benchmark.functions.items())
    return f"{one_line(benchmark.name)}: {shares}"


def place(spot: HotFunction | HotLine) -> str:
    file = one_line(spot.file, _LONGEST_PATH)
    if spot.line:
        return f"{file}:{spot.line}"
    return file


class _Attempts:
    """Recent experiments, found by the text of the lines that they touched. Line numbers move with each winner."""

    def __init__(self, past: Past, files: set[str]) -> None:
        self._touched = [(row, _touched_by(row)) for row in past.recent if files.intersection(row.files)]

    def at(self, function: HotFunction) -> list[rows.Experiment]:
        return [
            row
            for row, touched in self._touched
            if function.file in row.files and not touched.get(function.file, set()).isdisjoint(function.body)
        ]


def _touched_by(row: rows.Experiment) -> dict[str, set[str]]:
    """Find the lines that an experiment has changed.

    A patch's paths are from the repository's root, and a row's from the project's folder.
    """
    try:
        changed = patch.parse(records.read(row.project, row.id, "patch"))
    except (ValueError, UnidiffParseError):  # A long patch is saved in part.
        return {}
    touched: dict[str, set[str]] = {}
    for file in changed:
        paths = [path for path in row.files if f"/{file.path}".endswith(f"/{path}")]
        lines = {text.strip() for hunk in file.hunks for text in _touched_lines(hunk)}
        touched.setdefault(max(paths, key=len, default=""), set()).update(lines)
    return touched


def _touched_lines(hunk: Hunk) -> Iterator[str]:
    """The changed lines, and each line after which indented code was put."""
    lines = [line for line in hunk.lines if line.text.strip()]
    yield from (line.text for line in lines if line.is_changed)
    for previous, line in pairwise(lines):
        if line.is_changed and previous.sign == Sign.CONTEXT and line.text[0].isspace():
            yield previous.text
