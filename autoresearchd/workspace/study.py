"""Keeping study data out of reach, under `integrity: confirmatory`. Where that cannot be done, nothing runs."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository
from autoresearchd.workspace import sandbox

REFUSAL = "`integrity: confirmatory` must keep the study data unreadable, and cannot"
_PURGE = "What was only staged goes with `git rm --cached PATH` and then `git gc --prune=now`."


def to_hide(project: Project, repository: Repository, *, sandboxed: bool) -> list[Path]:
    if project.integrity != "confirmatory":
        return []
    if not sandboxed:
        raise Blocked(f"{REFUSAL}: {sandbox.problem() or '`sandbox` is false'}. It needs the sandbox, on Linux.")
    hidden = [place for path in project.study_data for place in _with_targets(Path(path))]
    inside = [str(place.relative_to(repository.root)) for place in hidden if place.is_relative_to(repository.root)]
    if inside and repository.git("rev-list", "--all", "--reflog", "--full-history", "-1", "--", *inside):
        raise Blocked(
            f"{REFUSAL}: it has been committed, and every worktree can read git's history. Use a "
            "repository that never held it."
        )
    if inside and repository.git("ls-files", "--", *inside):
        raise Blocked(f"{REFUSAL}: it is staged, and every worktree can read git's index. {_PURGE}")
    if any(repository.root.is_relative_to(place) for place in hidden):
        raise Blocked(f"{REFUSAL}: `study_data` holds the repository itself. Name only the data.")
    if copied := _stored_in(repository, hidden):
        raise Blocked(
            f"{REFUSAL}: git holds a copy of {paths.shorten(copied)}, which every worktree can read. If that is no "
            f"data, move it out of `study_data`. If it was committed, use a repository that never held it. {_PURGE}"
        )
    return hidden


def _stored_in(repository: Repository, hidden: list[Path]) -> Path | None:
    """A file whose content is among git's objects, under any name. Only files of an object's size are read."""
    listing = repository.git("cat-file", "--batch-all-objects", "--unordered", "--batch-check")
    blobs: dict[int, set[str]] = defaultdict(set)
    for name, kind, size in map(str.split, listing.splitlines()):
        if kind == "blob" and size != "0":
            blobs[int(size)].add(name)
    algorithm = repository.git("rev-parse", "--show-object-format")
    for file in (file for place in hidden for file in (place, *_entries(place))):
        with suppress(OSError):
            if file.is_file() and (names := blobs.get(file.stat().st_size)) and _blob_id(file, algorithm) in names:
                return file
    return None


def _blob_id(file: Path, algorithm: str) -> str:
    with file.open("rb") as content:
        header = b"blob %d\0" % file.stat().st_size
        return hashlib.file_digest(content, lambda: hashlib.new(algorithm, header)).hexdigest()


def _entries(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, inner, names in os.walk(folder) for name in inner + names)


def _with_targets(path: Path) -> list[Path]:
    """Tools such as DVC fill a data folder with links to files elsewhere."""
    if not path.exists():  # It may be a typo, with the real data in the open.
        raise Blocked(f"{REFUSAL}: {paths.shorten(path)} does not exist. Correct `study_data`, or create the folder.")
    real = path.resolve()
    return [real, *(entry.resolve() for entry in _entries(real) if entry.is_symlink() and entry.exists())]
