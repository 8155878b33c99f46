"""Reading the results tables of karpathy/autoresearch, and of maxsim and its relatives."""

import csv
import re
from collections.abc import Iterator

from autoresearchd.base.text import one_line
from autoresearchd.exchange.other_tools.runs import BadLine, Runs, direction, run_number, word

# Text that a spreadsheet would take for a formula, a quoted cell or a number.
MISTAKABLE = r"[-=+@\"'\uff1d\uff0b\uff0d\uff20]|[\d\W]*[eE]?[\d\W]+$"

_NEEDED = {"commit", "status", "description"}
_SEPARATORS = "\t;,"  # A spreadsheet may have saved it with either of the others.
_MOST_CELL_LINES = 20


def read(lines: list[str], runs: Runs) -> None:
    header: list[str] = []
    separator = "\t"
    for number, line in _records(lines):
        if stated := re.match(r"\W*metric_direction\s*:([\w -]*)", line, re.IGNORECASE):
            runs.direction = direction(stated[1])
        elif found := _header(line):
            separator, header = found
            _configure(header, runs)
        elif header and line.strip(f' "\xa0{separator}') and not line.startswith("#"):
            try:
                _add(_row(header, _cells(line, separator), separator), runs)
            except BadLine as cause:
                runs.skip(number, cause)


def _records(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Agents write quotes raw, so an open one takes in further lines only if these are no rows themselves."""
    end = 0
    for index, line in enumerate(lines):
        if index < end:
            continue
        end = index + 1
        if opened := re.search(r'([\t;,])"(?:[^"]|"")*$', line):
            for last, more in enumerate(lines[end : end + _MOST_CELL_LINES], end):
                closing = re.match(r'(?:[^"\t]|"")*"(?:$|[\t;,])', more)
                if more.partition('"')[0].count(opened[1]) > 2:
                    break
                if closing:
                    end = last + 1
                    break
        yield index + 1, " ".join(lines[index:end])


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _header(line: str) -> tuple[str, list[str]] | None:
    for separator in _SEPARATORS if "status" in line.lower() else "":
        names = [word(cell) for cell in _cells(line, separator)]
        if set(names) >= _NEEDED and _metric_column(names):
            while not names[-1]:
                names.pop()
            return separator, names
    return None


def _metric_column(names: list[str]) -> str:
    """Forks of karpathy's have a metric of their own in the place of val_bpb."""
    after_commit = names[names.index("commit") + 1 :][:1]
    return next((name for name in ("metric", "val_bpb", *after_commit) if name in set(names) - _NEEDED), "")


def _configure(header: list[str], runs: Runs) -> None:
    column = _metric_column(header)
    runs.format = "maxsim" if "iteration" in header else "karpathy"
    runs.metric_name = "" if column == "metric" else one_line(column, 100)
    runs.direction = runs.direction or ("lower" if column == "val_bpb" else "")


def _row(header: list[str], cells: list[str], separator: str) -> dict[str, str]:
    last = len(header) - 1
    if header[-1] == "description" and len(cells) >= last:  # It may be missing, or hold the separator.
        cells = [*cells[:last], separator.join(filter(None, cells[last:]))]
    if len(cells) < len(header) or any(cells[len(header) :]):
        raise BadLine(f"the header has {len(header)} cells, and this line {len(cells)}")
    row = dict(zip(header, cells, strict=False))
    return row | {"metric": row[_metric_column(header)]}


def _add(row: dict[str, str], runs: Runs) -> None:
    if (number := run_number(row.get("iteration"))) is None:
        number = len(runs.found) + len(runs.skipped) + 1
    text = "" if row["description"] == "-" else row["description"]
    # The apostrophe is how a spreadsheet, and `export`, mark a cell as text.
    runs.add(number, row["status"], row["metric"], re.sub(rf"^'(?={MISTAKABLE})", "", text), row["commit"], None)
