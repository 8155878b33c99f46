"""Reading the log line by line. A bad line is skipped and counted, never fatal."""

import codecs
from collections.abc import Iterable, Iterator
from functools import cache
from typing import BinaryIO, get_args

import msgspec

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.log import rows

MOST_ROW_BYTES = 1024 * 1024

_PLAUSIBLE_YEARS = range(1971, 9999)  # Any time in these can be converted to any time zone.
_KNOWN_TYPES = {kind.__struct_config__.tag for kind in get_args(rows.Known)}
_DECODING_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)


@cache
def _decoder() -> msgspec.json.Decoder[rows.Known]:
    """It is slow to make, and a process that finds the checkpoint up to date reads no row."""
    return msgspec.json.Decoder(rows.Known)


class _AnyRow(msgspec.Struct):
    type: str


class Cursor(msgspec.Struct):
    """A place in the log, and the damage that was found up to there."""

    offset: int = 0
    line: int = 0
    bad: int = 0  # Unreadable lines.
    first_bad: int = 0  # The number of the first of them.
    torn: bool = False  # The log ends in half a line.

    def advance(self) -> Iterator[rows.Known]:
        """Yield the rows from here to the end of the log."""
        try:
            file = paths.log_file().open("rb")
        except FileNotFoundError:
            return
        with file:
            file.seek(self.offset)
            self.torn = False
            while line := file.readline(MOST_ROW_BYTES):
                if not line.endswith(b"\n"):
                    self._skip_line(file)
                    if self.torn:
                        return
                    continue
                self.offset += len(line)
                self.line += 1
                if row := self._parse(line):
                    yield row

    def damage(self) -> str | None:
        """Say how many lines were unreadable, if any were."""
        skipped = self.bad
        if self.torn:
            skipped += 1
        if not skipped:
            return None
        first = self.first_bad or self.line + 1
        return f"{paths.shorten(paths.log_file())}: skipped {skipped} unreadable line(s), the first at line {first}"

    def _skip_line(self, file: BinaryIO) -> None:
        """Move past a line that is too long. If it has no end, stay before it: a writer may still be at work."""
        while rest := file.readline(MOST_ROW_BYTES):
            if rest.endswith(b"\n"):
                self.offset = file.tell()
                self.line += 1
                self._count_bad_line()
                return
        self.torn = True

    def _parse(self, line: bytes) -> rows.Known | None:
        line = line.removeprefix(codecs.BOM_UTF8)
        try:
            row = _decoder().decode(line)
        except _DECODING_ERRORS:
            if line.strip() and not _is_of_unknown_type(line):
                self._count_bad_line()
            return None
        if row.time.year not in _PLAUSIBLE_YEARS:
            self._count_bad_line()
            return None
        return row

    def _count_bad_line(self) -> None:
        self.bad += 1
        if not self.first_bad:
            self.first_bad = self.line


def experiments(cursor: Cursor, project: str | None = None) -> list[rows.Experiment]:
    """Read every closed experiment of one project, or of all, oldest first."""
    return fold_experiments(row for row in cursor.advance() if project in (None, row.project))


def find(project: str, number: int) -> rows.Experiment:
    """Read one closed experiment, or fail with a message for the user."""
    closed = experiments(Cursor(), project)
    for row in closed:
        if row.id == number:
            return row
    known = f"Its last is #{closed[-1].id}" if closed else "It has none yet"
    raise Failure(f"{project} has no finished experiment #{number}. {known}; see `autoresearchd log`.")


def fold_experiments(logged: Iterable[rows.Known]) -> list[rows.Experiment]:
    """Pick out the closed experiments, each as it is after later verdicts and resolutions."""
    found: dict[tuple[str, int], rows.Experiment] = {}
    for row in logged:
        if isinstance(row, rows.Experiment):
            found[row.project, row.id] = row
        elif isinstance(row, rows.Landing | rows.Resolution):
            key = (row.project, row.id)
            if key in found:
                found[key] = _revised(found[key], row)
    return list(found.values())


def _revised(experiment: rows.Experiment, later: rows.Landing | rows.Resolution) -> rows.Experiment:
    if isinstance(later, rows.Landing):
        return rows.Experiment.of(later, time=experiment.time)
    return rows.resolved(experiment, later)


def _is_of_unknown_type(line: bytes) -> bool:
    """Whether a line is a row that a later version may have written. Such a row is no damage."""
    try:
        row = msgspec.json.decode(line, type=_AnyRow)
    except _DECODING_ERRORS:
        return False
    return row.type not in _KNOWN_TYPES
