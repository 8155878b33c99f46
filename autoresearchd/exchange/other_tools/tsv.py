"""Reading the results tables of karpathy/autoresearch, and of maxsim and its relatives."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from autoresearchd.base.text import one_line
from autoresearchd.exchange.other_tools import metric_column, spreadsheets
from autoresearchd.exchange.other_tools.runs import MOST_NAME, BadLine, Run, Runs, direction, run_number, word
from autoresearchd.stats.comparison import Direction

_NEEDED_COLUMNS = {"commit", "status", "description"}
_SEPARATORS = "\t;,"  # A spreadsheet may have saved it with either of the others.
_FEWEST_SEPARATORS = 3  # In a row: between the needed columns and the metric.
_MOST_RECORD_LINES = 21
_ROWS_TO_FIND_THE_METRIC = 50
_DIRECTION_COMMENT = re.compile(r"\W*metric_direction\s*:([\w -]*)", re.IGNORECASE)


@dataclass(frozen=True)
class _Header:
    separator: str
    columns: list[str]
    metric_column: str | None = None  # None if no column has numbers.


def read(lines: list[str], runs: Runs) -> None:
    """Add the table's runs to `runs`. Whatever is above the header, such as a title, is passed over."""
    header = None
    records = list(_records(lines))
    for seen, (number, line) in enumerate(records, 1):
        if comment := _DIRECTION_COMMENT.match(line):
            runs.direction = direction(comment[1])
        elif new_header := _as_header(line):
            below = [line for _, line in records[seen : seen + _ROWS_TO_FIND_THE_METRIC]]
            header = _with_metric(new_header, below)
            _configure(header, runs)
        elif header and _has_content(line, header.separator):
            try:
                _add(header, line, runs)
            except BadLine as cause:
                runs.skip(number, cause)


def _records(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. The lines of a quoted cell that has several are joined."""
    start = 0
    while start < len(lines):
        ahead = lines[start : start + _MOST_RECORD_LINES]
        length = max(_lines_in_first_record(ahead, separator) for separator in _SEPARATORS)
        yield start + 1, " ".join(ahead[:length])
        start += length


def _lines_in_first_record(lines: list[str], separator: str) -> int:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        next(reader)
    except csv.Error:
        return 1
    # Agents write quotes raw, so an open one takes in further lines only if these are no rows themselves.
    further = lines[1 : reader.line_num]
    if any(_looks_like_a_row(line, separator) for line in further):
        return 1
    return reader.line_num


def _looks_like_a_row(line: str, separator: str) -> bool:
    before_quote = line.partition('"')[0]
    return "\t" in before_quote or before_quote.count(separator) >= _FEWEST_SEPARATORS


def _cells(line: str, separator: str) -> list[str]:
    try:
        [cells] = csv.reader([line], delimiter=separator, strict=True)
    except csv.Error:  # Its quotes are raw, as an agent wrote them.
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _as_header(line: str) -> _Header | None:
    if "status" not in line.lower():  # Most lines need not be split three times.
        return None
    for separator in _SEPARATORS:
        columns = [word(cell) for cell in _cells(line, separator)]
        if _NEEDED_COLUMNS.issubset(columns) and metric_column.candidates(columns):
            while not columns[-1]:
                columns.pop()
            return _Header(separator, columns)
    return None


def _with_metric(header: _Header, below: list[str]) -> _Header:
    """Choose the metric's column by what the table's first rows hold."""
    table = []
    for line in below:
        if _as_header(line):
            break
        with suppress(BadLine):  # It is reported when its turn comes.
            table.append(_by_column(header, _cells(line, header.separator)))
    return replace(header, metric_column=metric_column.choose(header.columns, table))


def _configure(header: _Header, runs: Runs) -> None:
    runs.format = "maxsim" if "iteration" in header.columns else "karpathy"
    if header.metric_column is None or header.metric_column == "metric":
        runs.metric_name = ""
    else:
        runs.metric_name = one_line(header.metric_column, MOST_NAME)
    if header.metric_column == "val_bpb" and not runs.direction:
        runs.direction = Direction.LOWER


def _has_content(line: str, separator: str) -> bool:
    """Whether a line is more than a comment, or a row of empty cells."""
    is_empty = not line.strip(f' "\N{NO-BREAK SPACE}{separator}')
    return not is_empty and not line.startswith("#")


def _add(header: _Header, line: str, runs: Runs) -> None:
    row = _by_column(header, _cells(line, header.separator))
    number = run_number(row.get("iteration"))
    if number is None:
        number = len(runs.found) + len(runs.skipped) + 1
    run = Run(
        number=number,
        status=row["status"],
        metric=row[header.metric_column] if header.metric_column else None,
        description=_text(row["description"]),
        commit=row["commit"],
        hypothesis=_text(row.get("hypothesis", "")),
        learned=_text(row.get("learned") or row.get("notes", "")),
    )
    runs.add(run)


def _by_column(header: _Header, cells: list[str]) -> dict[str, str]:
    width = len(header.columns)
    last = width - 1
    if header.columns[last] == "description" and len(cells) >= last:  # It may be missing, or hold the separator.
        description = header.separator.join(filter(None, cells[last:]))
        cells = [*cells[:last], description]
    if len(cells) < width or any(cells[width:]):
        raise BadLine(f"the header has {width} cells, and this line {len(cells)}")
    return dict(zip(header.columns, cells, strict=False))


def _text(cell: str) -> str:
    if cell == "-":
        return ""
    return spreadsheets.unmark(cell)
