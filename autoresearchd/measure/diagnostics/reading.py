"""Turns a command's output into a `Run`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autoresearchd.base.text import head, one_line, uncoloured
from autoresearchd.measure.diagnostics import commands
from autoresearchd.measure.diagnostics.model import Error, Notes, Run, Tool
from autoresearchd.measure.diagnostics.readers import cargo, eslint, go, jest, mypy, pytest, ruff, tsc, unittest

_LONGEST_LINE = 1000  # Bounds the time that a pattern can spend on one line.
_LONGEST_COLOURED_LINE = 4 * _LONGEST_LINE


@dataclass(frozen=True)
class _Reader:
    read: Callable[[list[str], Notes], None]
    tools: list[Tool]  # Those whose output it may find something in.


# A test runner comes before the compilers and checkers, as its reader blanks what the tests printed.
_READERS = [
    _Reader(pytest.read, [Tool.PYTEST]),
    _Reader(cargo.read_tests, [Tool.CARGO_TEST]),
    _Reader(go.read_tests, [Tool.GO, Tool.GO_TEST, Tool.GO_VET]),
    _Reader(go.read_compiler, [Tool.GO, Tool.GO_TEST, Tool.GO_VET]),
    _Reader(jest.read, [Tool.JEST, Tool.VITEST]),
    _Reader(unittest.read, [Tool.UNITTEST]),
    _Reader(cargo.read_compiler, [Tool.CARGO, Tool.CARGO_TEST, Tool.CLIPPY]),
    _Reader(mypy.read, [Tool.MYPY]),
    _Reader(ruff.read, [Tool.RUFF, Tool.RUFF_FORMAT]),
    _Reader(tsc.read, [Tool.TSC]),
    _Reader(eslint.read, [Tool.ESLINT]),
]


def read(command: str, lines: Sequence[str], *, ok: bool, folder: str) -> Run:
    """Reads the output of a command that ran in `folder`. A success has no errors, and a failure at least one."""
    plain = _plain_lines(lines, folder.rstrip("/"))
    unexplained = _unexplained_failure(command, plain)  # Made now, as the readers may blank the last line.
    notes = _run_readers(command, plain)
    understood = ok or bool(notes.errors)
    if ok:
        notes.errors.clear()
        notes.gaps.clear()
    elif not understood:
        notes.add(Tool.UNKNOWN, unexplained)
    errors = [located.error for located in notes.errors]
    return Run(command, ok, errors, understood, notes, commands.tools_in_order(command, plain))


def _run_readers(command: str, lines: list[str]) -> Notes:
    notes = Notes()
    only_tool = commands.only_tool(command)
    for reader in _READERS:
        if only_tool in reader.tools:
            reader.read(lines, notes)
    if notes.tools:
        # The tool was called alone and is recognised, so whatever looks like another tool is output of its tests.
        return notes
    for reader in _READERS:
        if only_tool not in reader.tools:
            reader.read(lines, notes)
    return notes


def _unexplained_failure(command: str, lines: list[str]) -> Error:
    last_line = lines[-1] if lines else "no output"
    text = one_line(f"`{head(command, 80)}` fails: {last_line}")
    return Error(commands.guess_stage(command), command, text)


def _plain_lines(lines: Sequence[str], folder: str) -> list[str]:
    plain = [_plain(line, folder) for line in lines]
    return [line for line in plain if line]


def _plain(line: str, folder: str) -> str:
    """Returns the line as a terminal would leave it, without colours, and with paths relative to the folder."""
    line = uncoloured(line[:_LONGEST_COLOURED_LINE]).rstrip()
    line = line.rpartition("\r")[2]
    if folder and folder in line:
        line = line.replace(f"/private{folder}/", "")  # macOS reaches its temporary folders through a link.
        line = line.replace(f"{folder}/", "")
    return line[:_LONGEST_LINE]
