"""Reading the log line by line. A bad line is skipped and counted, never fatal."""

import codecs
from collections.abc import Iterable, Iterator
from typing import get_args

import msgspec

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.log import rows
from autoresearchd.log.fold.history import resolved

MOST_ROW_BYTES = 1024 * 1024

_TYPES = {kind.__struct_config__.tag for kind in get_args(rows.Known)}
_decode = msgspec.json.Decoder(rows.Known).decode


class _AnyRow(msgspec.Struct):
    type: str


class Cursor(msgspec.Struct):
    """A place in the log. `advance` reads on from it."""

    offset: int = 0
    line: int = 0
    bad: int = 0
    first_bad: int = 0
    torn: bool = False  # The log ends in half a line.

    def advance(self) -> Iterator[rows.Known]:
        try:
            file = paths.log_file().open("rb")
        except FileNotFoundError:
            return
        with file:
            file.seek(self.offset)
            self.torn = False
            while line := file.readline(MOST_ROW_BYTES):
                whole = line.endswith(b"\n")
                while line and not line.endswith(b"\n"):
                    line = file.readline(MOST_ROW_BYTES)
                if not line:
                    self.torn = True
                    return
                self.offset, self.line = file.tell(), self.line + 1
                if row := self._parse(line if whole else b"too long"):
                    yield row

    def damage(self) -> str | None:
        if not self.bad and not self.torn:
            return None
        count, first = self.bad + self.torn, self.first_bad or self.line + 1
        return f"{paths.shorten(paths.log_file())}: skipped {count} unreadable line(s), the first at line {first}"

    def _parse(self, line: bytes) -> rows.Known | None:
        line = line.removeprefix(codecs.BOM_UTF8)
        try:
            row: rows.Known = _decode(line)
            if 1970 < row.time.year < 9999:
                return row
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            if not line.strip() or _is_of_unknown_type(line):
                return None
        self.bad, self.first_bad = self.bad + 1, self.first_bad or self.line
        return None


def experiments(cursor: Cursor, project: str | None = None) -> list[rows.Experiment]:
    """Every closed experiment, oldest first, as it stands after later verdicts and resolutions."""
    return fold_experiments(row for row in cursor.advance() if project in (None, row.project))


def find(project: str, number: int) -> rows.Experiment:
    closed = experiments(Cursor(), project)
    if row := next((row for row in closed if row.id == number), None):
        return row
    known = f"Its last is #{closed[-1].id}" if closed else "It has none yet"
    raise Failure(f"{project} has no finished experiment #{number}. {known}; see `autoresearchd log`.")


def fold_experiments(logged: Iterable[rows.Known]) -> list[rows.Experiment]:
    found: dict[tuple[str, int], rows.Experiment] = {}
    for row in logged:
        if isinstance(row, rows.Experiment):
            found[row.project, row.id] = row
        elif isinstance(row, rows.Landing | rows.Resolution) and (old := found.get((row.project, row.id))):
            new = rows.Experiment.of(row, time=old.time) if isinstance(row, rows.Landing) else resolved(old, row)
            found[row.project, row.id] = new
    return list(found.values())


def _is_of_unknown_type(line: bytes) -> bool:
    try:
        return msgspec.json.decode(line, type=_AnyRow).type not in _TYPES
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return False
