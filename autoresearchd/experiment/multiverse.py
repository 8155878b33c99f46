"""`multiverse.md`: every variant of an analysis that was tried, whatever came of it."""

from autoresearchd.base import files, paths
from autoresearchd.base.markdown import plain, table_row
from autoresearchd.log import reader, rows, wording

_PREFACE = (
    "The best of these was picked by its result, so that result is biased, and a p-value from it is not valid. "
    "Report them all, and test the one that you choose on new data. Each diff is beside this file, as NNNN.patch."
)


def write(project: str) -> None:
    """Write the file anew from the log."""
    tried = [row for row in reader.experiments(reader.Cursor(), project) if row.is_specification]
    lines = [
        f"# {wording.exploratory(len(tried))}",
        "",
        _PREFACE,
        "",
        "| # | Specification | Files | Built on | Result | Outcome |",
        "|---|---|---|---|---|---|",
    ]
    lines += [_table_row(row) for row in tried]
    text = "\n".join(lines) + "\n"
    files.write_state(paths.multiverse_file(project), text.encode())


def _table_row(row: rows.Experiment) -> str:
    cells = [
        str(row.id),
        row.description,
        ", ".join(row.files),
        row.base[:7],
        wording.grounds(row) or "not measured",
        f"{row.status} ({row.reason})",
    ]
    return table_row([plain(cell) for cell in cells])
