"""A project's experiments as Markdown pages, for agents and people. All of it follows from the log."""

from pathlib import Path

from autoresearchd.base import locks, paths
from autoresearchd.experiment.wiki import bookmark, pages
from autoresearchd.experiment.wiki.writer import Writer
from autoresearchd.log import reader, rows


def update(project: str) -> Path:
    """Bring the wiki up to date, and return its folder. One that was left half written is made anew."""
    folder = paths.wiki_dir(project)
    with locks.hold(f"wiki-{paths.tag(project)}"):
        mark = bookmark.take(folder)
        new = [row for row in mark.cursor.advance() if row.project == project]
        experiments = _revised(project, new, mark.last_id) + reader.fold_experiments(new)
        imported = [row for row in new if isinstance(row, rows.Imported)]
        if experiments or imported or not (folder / pages.HOME).exists():
            Writer(folder, mark).write(project, experiments, imported)
        bookmark.put_back(folder, mark)
    return folder


def _revised(project: str, new: list[rows.Known], last_id: int) -> list[rows.Experiment]:
    """Find the experiments that have a page already, and whose outcome the new rows change."""
    ids = {row.id for row in new if isinstance(row, rows.Resolution | rows.Landing) and row.id <= last_id}
    if not ids:
        return []
    return [row for row in reader.experiments(reader.Cursor(), project) if row.id in ids]
