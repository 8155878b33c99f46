"""Following the log as it grows."""

from collections.abc import Iterator

from autoresearchd.base import paths
from autoresearchd.config.watch import watching
from autoresearchd.log import reader, rows

_POLL_SECONDS = 2  # In case a change goes unnoticed.
_WORK_UNDER_WAY = (rows.Start, rows.Readings, rows.Landing)


def updates(cursor: reader.Cursor, project: str | None = None) -> Iterator[rows.Experiment]:
    """Yield each experiment that closes after `cursor`, and each whose outcome changes. Never ends."""
    for batch in _batches(cursor, project):
        for row in batch:
            if isinstance(row, rows.Experiment):
                yield row
            elif isinstance(row, rows.Resolution):
                experiments = reader.experiments(reader.Cursor(), row.project)
                yield from (each for each in experiments if each.id == row.id)


def news(project: str | None) -> Iterator[None]:
    """Yield once for what the log has already, and then whenever something has ended or been decided. Never ends."""
    for batch in _batches(reader.Cursor(), project):
        if any(not isinstance(row, _WORK_UNDER_WAY) for row in batch):
            yield


def _batches(cursor: reader.Cursor, project: str | None) -> Iterator[list[rows.Known]]:
    """Yield the rows that are new, each time that the log may have grown."""
    paths.ensure(paths.state_dir())
    with watching([paths.log_file()]) as changes:
        while True:
            yield [row for row in cursor.advance() if project in (None, row.project)]
            changes.wait(_POLL_SECONDS)
