"""Adding new rows to a wiki's files, and counting them in its bookmark."""

from collections import defaultdict

from autoresearchd.base.markdown import plain
from autoresearchd.experiment.wiki import pages
from autoresearchd.experiment.wiki.bookmark import Bookmark
from autoresearchd.experiment.wiki.folder import Folder
from autoresearchd.experiment.wiki.pages import Index, IndexKind
from autoresearchd.log import rows


class WikiWriter:
    def __init__(self, folder: Folder, bookmark: Bookmark) -> None:
        self._folder = folder
        self._bookmark = bookmark

    def write(self, project: str, experiments: list[rows.Experiment], imported: list[rows.Imported]) -> None:
        """Add experiments and imported runs. An experiment that is in the wiki already is replaced."""
        if revised := [row for row in experiments if row.id <= self._bookmark.last_id]:
            self._remove_from_indexes(revised)
        for row in experiments:
            self._write_attempt(row)
        self._add_to_indexes(experiments)
        if imported:
            self._add_imported(imported)
        self._folder.save(pages.HOME, pages.home(project, self._bookmark))

    def _write_attempt(self, row: rows.Experiment) -> None:
        self._folder.save(pages.attempt_path(row.id), pages.attempt(row))
        if row.id > self._bookmark.last_id:
            self._bookmark.last_id = row.id
            if row.is_specification:
                self._bookmark.specifications += 1

    def _add_to_indexes(self, experiments: list[rows.Experiment]) -> None:
        entries: dict[Index, list[str]] = defaultdict(list)
        for row in experiments:
            entry = pages.entry(row)
            for index in pages.indexes_of(row):
                entries[index].append(entry)
        for index, lines in entries.items():
            self._extend(index, lines)

    def _extend(self, index: Index, entries: list[str]) -> None:
        sizes = self._bookmark.indexes.setdefault(index.kind, {})
        if index.title in sizes:
            self._folder.append(index.path, entries)
        else:
            self._folder.save(index.path, [f"# {plain(index.title)}", "", *entries])
        sizes[index.title] = sizes.get(index.title, 0) + len(entries)

    def _remove_from_indexes(self, revised: list[rows.Experiment]) -> None:
        ids = {row.id for row in revised}
        # A revised row no longer says which outcome it had, so all of those indexes are searched.
        for outcome in self._bookmark.indexes.get(IndexKind.OUTCOMES, {}):
            self._remove_entries(Index(IndexKind.OUTCOMES, outcome), ids)
        for path in self._bookmark.indexes.get(IndexKind.FILES, {}):
            if any(path in row.files for row in revised):
                self._remove_entries(Index(IndexKind.FILES, path), ids)

    def _remove_entries(self, index: Index, ids: set[int]) -> None:
        old = self._folder.read(index.path)
        kept = [line for line in old if pages.id_in_entry(line) not in ids]
        self._folder.save(index.path, kept)
        self._bookmark.indexes[index.kind][index.title] -= len(old) - len(kept)

    def _add_imported(self, imported: list[rows.Imported]) -> None:
        lines = [pages.imported_run(row) for row in imported]
        if self._bookmark.imported:
            self._folder.append(pages.IMPORTED, lines)
        else:
            self._folder.save(pages.IMPORTED, pages.IMPORTED_HEADING + lines)
        self._bookmark.imported += len(imported)
