"""Whether git can replace some files of a checkout and lose nothing. Git's own merge looks at neither of these."""

import os
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import one_line
from autoresearchd.git.command import Git
from autoresearchd.git.tears import Move

_NO_FILTER = ("unspecified", "unset")
_SPARE_BYTES = 1024 * 1024  # For the branch, the reflogs and folders.
_SPARE_INODES = 16
_COPIES_OF_INDEX = 2  # Our lock is one, and git's new index another.
_MEGABYTE = 1e6


def hidden_content(git: Git, move: Move) -> str | None:
    """Name a file that holds more than git has, though it looks clean. A filter strips a notebook's outputs, say."""
    for path in _filtered(git, move.files):
        file = git.folder / path
        if file.is_symlink() or not file.is_file():
            continue
        if not _can_be_brought_back(git, f"{move.base}:{path}", file.read_bytes()):
            return (
                f"{one_line(path)} in {paths.shorten(git.folder)} holds something that a filter hides from git, and "
                "that landing would erase; move the file elsewhere, and `git restore` it"
            )
    return None


def lack_of_room(git: Git, move: Move) -> str | None:
    """Say so if the disk could fill up while git writes the files."""
    index = Path(git("rev-parse", "--path-format=absolute", "--git-path", "index"))
    sizes = _sizes_to_write(git, move)
    if index.exists():
        sizes += [index.stat().st_size] * _COPIES_OF_INDEX
    for folder in (git.folder, index.parent):
        disk = os.statvfs(folder)
        needed = sum(sizes) + len(sizes) * disk.f_frsize + _SPARE_BYTES
        if disk.f_bavail * disk.f_frsize < needed:
            return f"the disk of {paths.shorten(folder)} is nearly full; landing needs {needed / _MEGABYTE:.1f} MB"
        counts_inodes = disk.f_files > 0
        if counts_inodes and disk.f_favail < len(sizes) + _SPARE_INODES:
            return f"the disk of {paths.shorten(folder)} is nearly out of inodes; delete some files"
    return None


def _filtered(git: Git, files: list[str]) -> list[str]:
    fields = git.fields("check-attr", "-z", "filter", "--", *files)
    return [path for path, value in zip(fields[0::3], fields[2::3], strict=True) if value not in _NO_FILTER]


def _can_be_brought_back(git: Git, blob: str, content: bytes) -> bool:
    if not git.succeeds("cat-file", "-e", blob):  # The file is new, and the checks for untracked files see to it.
        return True
    return content == git.raw("cat-file", "blob", blob) or content == git.raw("cat-file", "--filters", blob)


def _sizes_to_write(git: Git, move: Move) -> list[int]:
    sizes = []
    for line in git.fields("ls-tree", "-z", "--long", move.commit, "--", *move.files):
        about, _, path = line.partition("\t")
        size = about.split()[-1]
        if size.isdecimal():  # A folder or a submodule has none.
            sizes.append(max(int(size), _size_on_disk(git.folder / path)))
    return sizes


def _size_on_disk(file: Path) -> int:
    """Under Git LFS, what git holds is only a pointer, so the old file is the better guess."""
    return file.stat().st_size if file.is_file() else 0
