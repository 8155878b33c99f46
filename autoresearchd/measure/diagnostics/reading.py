"""From a command's output to a Run."""

from collections.abc import Callable, Sequence

from autoresearchd.base.text import head, one_line, uncoloured
from autoresearchd.measure.diagnostics import cargo, commands, go, javascript, python_checks, python_tests
from autoresearchd.measure.diagnostics.model import UNKNOWN, Error, Notes, Run

_LONGEST_LINE = 1000  # Bounds the time that a pattern can spend on one.

_Reader = Callable[[list[str], Notes], None]

# Test runners come first, as they blank what their tests printed.
_READERS: list[tuple[_Reader, tuple[str, ...]]] = [
    (python_tests.read_pytest, ("pytest",)),
    (cargo.read_tests, ("cargo test",)),
    (go.read, ("go", "go test", "go vet")),
    (javascript.read_tests, ("jest", "vitest")),
    (python_tests.read_unittest, ("unittest",)),
    (cargo.read_compiler, ("cargo", "cargo test", "clippy")),
    (python_checks.read_mypy, ("mypy",)),
    (python_checks.read_ruff, ("ruff", "ruff format")),
    (javascript.read_tsc, ("tsc",)),
    (javascript.read_eslint, ("eslint",)),
]


def read(command: str, lines: Sequence[str], *, ok: bool, folder: str) -> Run:
    plain = [text for line in lines if (text := _plain(line, folder.rstrip("/")))]
    last = plain[-1] if plain else "no output"
    notes = _notes(command, plain)
    understood = ok or bool(notes.findings)
    if ok:
        notes.findings.clear()
        notes.gaps.clear()
    elif not understood:
        text = one_line(f"`{head(command, 80)}` fails: {last}")
        notes.add(UNKNOWN, Error(commands.guess_stage(command), command, text))
    errors = [finding.error for finding in notes.findings]
    return Run(command, ok, errors, understood, notes, commands.named(command, plain))


def _notes(command: str, lines: list[str]) -> Notes:
    """If a tool is called alone and recognised, whatever looks like another is output of its tests."""
    notes = Notes()
    alone = commands.only_tool(command)
    for reader in (reader for reader, tools in _READERS if alone in tools):
        reader(lines, notes)
    if not notes.tools:
        for reader in (reader for reader, tools in _READERS if alone not in tools):
            reader(lines, notes)
    return notes


def _plain(line: str, folder: str) -> str:
    line = uncoloured(line[: 4 * _LONGEST_LINE]).rstrip().rpartition("\r")[2]
    if folder and folder in line:
        # macOS reaches its temporary folders through a link.
        line = line.replace(f"/private{folder}/", "").replace(f"{folder}/", "")
    return line[:_LONGEST_LINE]
