"""A copy of some files, which is trusted only while it is whole and untouched."""

import shutil
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from autoresearchd.base import tree
from autoresearchd.base.files import write_atomically
from autoresearchd.workspace.copying import copy_folder
from autoresearchd.workspace.kept import stamps
from autoresearchd.workspace.removal import remove_tree

_ROOM_FACTOR = 4  # The copy, the worktrees of both sides that are still to come, and as much again for the user.

Note = TypeVar("Note")


class _Seal(msgspec.Struct, Generic[Note]):
    stamp: str
    note: Note


class Shelf(Generic[Note]):
    """The files, and a seal with their stamp and a note about them. The seal is written last and removed first."""

    def __init__(self, folder: Path, note_type: type[Note]) -> None:
        self.files = folder / "files"
        self._folder = folder
        self._seal_file = folder / "seal.json"
        self._seal_type = _Seal[note_type]  # type: ignore[valid-type]

    def note(self) -> Note | None:
        """What was noted with the files, if there are any. They may have been touched since."""
        seal = self._seal()
        return seal.note if seal else None

    def is_untouched(self) -> bool:
        seal = self._seal()
        return seal is not None and seal.stamp == stamps.of_tree(self.files)

    def fill(self, sources: dict[str, Path], note: Note) -> None:
        """Replace the files with copies of these, each under its name. If that cannot be done, none are left."""
        self.clear()
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # A copied `.env` may be among them.
            if shutil.disk_usage(self._folder.parent).free < _ROOM_FACTOR * sum(map(_size, sources.values())):
                return
            for name, source in sources.items():
                copy(source, self.files / name)
            seal = _Seal(stamps.of_tree(self.files), note)
            write_atomically(self._seal_file, msgspec.json.encode(seal))
        except (OSError, UnicodeError):  # Such as a full disk, or a socket among the files.
            self.clear()

    def clear(self) -> None:
        remove_tree(self._seal_file)
        remove_tree(self._folder)

    def _seal(self) -> _Seal[Note] | None:
        try:
            return msgspec.json.decode(self._seal_file.read_bytes(), type=self._seal_type)
        except (OSError, UnicodeError, msgspec.DecodeError):
            return None


def copy(source: Path, target: Path) -> None:
    """Copy a file or folder with its times, by which build tools tell what is up to date. Links stay links."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        copy_folder(source, target)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def _size(path: Path) -> int:
    return sum(status.st_size for _, status in tree.walk(path))
