"""`export`: a project's experiments in other tools' formats.

These know fewer outcomes than we do. Only what is on the branch is a `keep`, and a label in the description says what
the status cannot.
"""

from dataclasses import dataclass

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, listing
from autoresearchd.config.schema import Project
from autoresearchd.exchange.formats import Format
from autoresearchd.exchange.writers import jsonl, tsv
from autoresearchd.exchange.writers.segments import split_into_segments
from autoresearchd.log import reader, rows


@dataclass(frozen=True)
class Export:
    lines: list[str]
    notes: list[str]  # For the user, about what is missing from the lines.


def export(name: str, project: Project | None, form: str) -> Export:
    """Write out the experiments that are logged under `name`. `project` is None if the config no longer has it."""
    cursor = reader.Cursor()
    logged = [row for row in cursor.advance() if row.project == name]
    segments = split_into_segments(logged, project)
    if not segments:
        raise Failure(f"{name} has no results of its own yet. `autoresearchd status` says what it is doing.")

    notes = []
    if damage := cursor.damage():
        notes.append(damage)
    if form == Format.TSV:
        return Export(tsv.lines(segments), notes)
    if left_out := jsonl.left_out(segments):
        notes.append(_note_on(left_out))
    return Export(jsonl.lines(name, segments), notes)


def _note_on(left_out: list[rows.Experiment]) -> str:
    ids = [f"#{row.id}" for row in left_out]
    return (
        f"Left out {count(len(ids), 'experiment')} ({listing(ids)}): pi's format has no place for a finding, "
        "or a verdict without a number. `--format tsv` has them."
    )
