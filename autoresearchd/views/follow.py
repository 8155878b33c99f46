"""Following the log as it grows."""

from collections.abc import Iterator

from autoresearchd.base import paths
from autoresearchd.config.watch import watching
from autoresearchd.log import reader, rows


def updates(cursor: reader.Cursor, project: str | None = None) -> Iterator[rows.Experiment]:
    """Each experiment that closes after `cursor`, and each whose outcome changes. Never ends."""
    paths.ensure(paths.state_dir())
    with watching([paths.log_file()]) as changes:
        while True:
            for row in cursor.advance():
                if project not in (None, row.project):
                    continue
                if isinstance(row, rows.Experiment):
                    yield row
                elif isinstance(row, rows.Resolution):
                    closed = reader.experiments(reader.Cursor(), row.project)
                    yield from (each for each in closed if each.id == row.id)
            changes.wait(2)


def news(project: str | None) -> Iterator[None]:
    """Once at first, and then whenever something has ended or been decided. Never ends."""
    paths.ensure(paths.state_dir())
    cursor, quiet = reader.Cursor(), rows.Start | rows.Readings | rows.Landing
    with watching([paths.log_file()]) as changes:
        while True:
            if [row for row in cursor.advance() if project in (None, row.project) and not isinstance(row, quiet)]:
                yield
            changes.wait(2)
