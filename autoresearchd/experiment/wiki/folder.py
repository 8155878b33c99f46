"""The files of a wiki. One that is right already is left as it is."""

import os
from contextlib import suppress
from pathlib import Path

from autoresearchd.workspace.removal import remove_tree


class Folder:
    """A page is named by its path in the folder. Paths are strings here, as a wiki may have 20,000."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._saved: set[str] = set()
        self._made: set[str] = set()

    def read(self, page: str) -> list[str]:
        return self._content(page).decode(errors="replace").splitlines()

    def save(self, page: str, lines: list[str]) -> None:
        self._saved.add(page)
        content = _encode(lines)
        if content != self._content(page):
            self._write(page, content, "wb")

    def append(self, page: str, lines: list[str]) -> None:
        self._write(page, _encode(lines), "ab")

    def remove_all_but_saved(self) -> None:
        for folder, _, names in os.walk(self._root):
            for name in names:
                path = f"{folder}/{name}"
                if path.removeprefix(f"{self._root}/") not in self._saved:
                    remove_tree(Path(path))

    def _content(self, page: str) -> bytes:
        with suppress(FileNotFoundError), open(f"{self._root}/{page}", "rb") as file:
            return file.read()
        return b""

    def _write(self, page: str, content: bytes, mode: str) -> None:
        path = f"{self._root}/{page}"
        folder = os.path.dirname(path)
        if folder not in self._made:
            os.makedirs(folder, exist_ok=True)
            self._made.add(folder)
        with open(path, mode) as file:
            file.write(content)


def _encode(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()
