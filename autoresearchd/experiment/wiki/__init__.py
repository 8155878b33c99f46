"""A project's experiments as Markdown pages, for agents and people. All of it follows from the log."""

from pathlib import Path

from autoresearchd.base import locks, paths
from autoresearchd.experiment.wiki import bookmark
from autoresearchd.experiment.wiki.folder import Folder
from autoresearchd.experiment.wiki.writer import WikiWriter
from autoresearchd.log import reader, rows


def update(project: str) -> Path:
    """Bring the wiki up to date, and return its folder. Without a bookmark, every page is checked."""
    folder = paths.wiki_dir(project)
    with locks.hold(f"wiki-{paths.tag(project)}"):
        mark = bookmark.take(folder)
        is_from_the_start = not mark.cursor.offset
        new = [row for row in mark.cursor.advance() if row.project == project]
        experiments = _revised(project, new, mark.last_id) + reader.fold_experiments(new)
        imported = [row for row in new if isinstance(row, rows.Imported)]
        files = Folder(folder)
        WikiWriter(files, mark).write(project, experiments, imported)
        if is_from_the_start:
            files.remove_all_but_saved()
        bookmark.put_back(folder, mark)
    return folder


def _revised(project: str, new: list[rows.Known], last_id: int) -> list[rows.Experiment]:
    """Find the experiments that have a page already, and whose outcome the new rows change."""
    ids = {row.id for row in new if isinstance(row, rows.Resolution | rows.Landing) and row.id <= last_id}
    if not ids:
        return []
    return [row for row in reader.experiments(reader.Cursor(), project) if row.id in ids]
