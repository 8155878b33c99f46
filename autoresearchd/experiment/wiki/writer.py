"""Adding new rows to a wiki's files, and counting them in its bookmark."""

from collections import defaultdict
from pathlib import Path

from autoresearchd.base.text import plain
from autoresearchd.experiment.wiki import pages
from autoresearchd.experiment.wiki.bookmark import Bookmark
from autoresearchd.experiment.wiki.pages import Index, IndexKind
from autoresearchd.log import rows


class Writer:
    def __init__(self, folder: Path, bookmark: Bookmark) -> None:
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
        self._save(pages.HOME, pages.home(project, self._bookmark))

    def _write_attempt(self, row: rows.Experiment) -> None:
        self._save(pages.attempt_path(row.id), pages.attempt(row))
        if row.id > self._bookmark.last_id:
            self._bookmark.last_id = row.id
            if row.is_specification:
                self._bookmark.specifications += 1

    def _add_to_indexes(self, experiments: list[rows.Experiment]) -> None:
        entries: dict[Index, list[str]] = defaultdict(list)
        for row in experiments:
            for index in pages.indexes_of(row):
                entries[index].append(pages.entry(row))
        for index, lines in entries.items():
            self._extend(index, lines)

    def _extend(self, index: Index, entries: list[str]) -> None:
        sizes = self._bookmark.indexes.setdefault(index.kind, {})
        if index.title not in sizes:
            self._append(index.path, [f"# {plain(index.title)}", ""])
            sizes[index.title] = 0
        self._append(index.path, entries)
        sizes[index.title] += len(entries)

    def _remove_from_indexes(self, revised: list[rows.Experiment]) -> None:
        ids = {row.id for row in revised}
        # A revised row no longer says which outcome it had, so all of those indexes are searched.
        for outcome in self._bookmark.indexes.get(IndexKind.OUTCOMES, {}):
            self._remove_entries(Index(IndexKind.OUTCOMES, outcome), ids)
        for path in self._bookmark.indexes.get(IndexKind.FILES, {}):
            if any(path in row.files for row in revised):
                self._remove_entries(Index(IndexKind.FILES, path), ids)

    def _remove_entries(self, index: Index, ids: set[int]) -> None:
        old = self._read(index.path)
        kept = [line for line in old if pages.id_in_entry(line) not in ids]
        self._save(index.path, kept)
        self._bookmark.indexes[index.kind][index.title] -= len(old) - len(kept)

    def _add_imported(self, imported: list[rows.Imported]) -> None:
        if not self._bookmark.imported:
            self._append(pages.IMPORTED, pages.IMPORTED_HEADING)
        self._append(pages.IMPORTED, [pages.imported_run(row) for row in imported])
        self._bookmark.imported += len(imported)

    def _read(self, page: str) -> list[str]:
        file = self._folder / page
        if not file.exists():
            return []
        return file.read_text(encoding="utf-8").splitlines()

    def _append(self, page: str, lines: list[str]) -> None:
        self._save(page, lines, mode="a")

    def _save(self, page: str, lines: list[str], mode: str = "w") -> None:
        path = self._folder / page
        path.parent.mkdir(exist_ok=True)
        with path.open(mode, encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
