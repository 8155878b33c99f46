"""`multiverse.md`: every variant of an analysis that was tried, whatever came of it."""

from autoresearchd.base import files, paths
from autoresearchd.base.text import plain
from autoresearchd.log import reader, rows, wording

_PREFACE = (
    "The best of these was picked by its result, so that result is biased, and a p-value from it is not valid. "
    "Report them all, and test the one that you choose on new data. Each diff is beside this file, as NNNN.patch."
)


def write(project: str) -> None:
    tried = [row for row in reader.experiments(reader.Cursor(), project) if row.is_specification]
    lines = [f"# {wording.exploratory(len(tried))}", "", _PREFACE, ""]
    lines += [
        "| # | Specification | Files | Built on | Result | Outcome |",
        "|---|---|---|---|---|---|",
        *map(_line, tried),
    ]
    files.write_state(paths.multiverse_file(project), "".join(line + "\n" for line in lines).encode())


def _line(row: rows.Experiment) -> str:
    result, outcome = wording.grounds(row) or "not measured", f"{row.status} ({row.reason})"
    cells = [str(row.id), row.description, ", ".join(row.files), row.base[:7], result, outcome]
    return f"| {' | '.join(map(plain, cells))} |"
