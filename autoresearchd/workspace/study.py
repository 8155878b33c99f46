"""Keeping study data out of reach, under `integrity: confirmatory`. Where that cannot be done, nothing runs."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import paths, tree
from autoresearchd.base.errors import Blocked
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository
from autoresearchd.workspace import sandbox

REFUSAL = "`integrity: confirmatory` must keep the study data unreadable, and cannot"
_PURGE = "What was only staged goes with `git rm --cached PATH` and then `git gc --prune=now`."


def to_hide(project: Project, repository: Repository, *, sandboxed: bool) -> list[Path]:
    """List the paths that hold study data. Raises Blocked if hiding them would not keep the data unreadable."""
    if project.integrity != Integrity.CONFIRMATORY:
        return []
    if not sandboxed:
        cause = sandbox.problem() or "`sandbox` is false"
        raise Blocked(f"{REFUSAL}: {cause}. It needs the sandbox: see `autoresearchd doctor`.")

    data = []
    for path in project.study_data:
        data += _with_link_targets(Path(path))

    _refuse_if_tracked(repository, data)
    if any(repository.root.is_relative_to(path) for path in data):
        raise Blocked(f"{REFUSAL}: `study_data` holds the repository itself. Name only the data.")
    _refuse_if_copied(repository, data)
    return data


def _with_link_targets(path: Path) -> list[Path]:
    """List a path and what the links below it point at. Tools such as DVC fill a data folder with such links."""
    if not path.exists():  # It may be a typo, with the real data in the open.
        raise Blocked(f"{REFUSAL}: {paths.shorten(path)} does not exist. Correct `study_data`, or create the folder.")
    real = path.resolve()
    targets = [entry.resolve() for entry in _walk(real) if entry.is_symlink() and entry.exists()]
    return [real, *targets]


def _refuse_if_tracked(repository: Repository, data: list[Path]) -> None:
    inside = [str(path.relative_to(repository.root)) for path in data if path.is_relative_to(repository.root)]
    if not inside:
        return
    with repository.worktrees_lock():  # `--all` reads the HEAD of each.
        commit = repository.git("rev-list", "--all", "--reflog", "--full-history", "-1", "--", *inside)
    if commit:
        raise Blocked(
            f"{REFUSAL}: it has been committed, and every worktree can read git's history. Use a "
            "repository that never held it."
        )
    if repository.git("ls-files", "--", *inside):
        raise Blocked(f"{REFUSAL}: it is staged, and every worktree can read git's index. {_PURGE}")


def _refuse_if_copied(repository: Repository, data: list[Path]) -> None:
    copied = _find_among_objects(repository, data)
    if copied:
        raise Blocked(
            f"{REFUSAL}: git holds a copy of {paths.shorten(copied)}, which every worktree can read. If that is no "
            f"data, move it out of `study_data`. If it was committed, use a repository that never held it. {_PURGE}"
        )


def _find_among_objects(repository: Repository, data: list[Path]) -> Path | None:
    """Find a file whose content is among git's objects, under any name."""
    blobs = _blobs_by_size(repository)
    algorithm = repository.git("rev-parse", "--show-object-format")
    for path in data:
        for file in _walk(path):
            with suppress(OSError):
                if _is_one_of(blobs, file, algorithm):
                    return file
    return None


def _blobs_by_size(repository: Repository) -> dict[int, set[str]]:
    """Group the ids of git's blobs by their size. The empty blob gives nothing away, and is left out."""
    listing = repository.git("cat-file", "--batch-all-objects", "--unordered", "--batch-check")
    blobs = defaultdict(set)
    for line in listing.splitlines():
        blob_id, kind, size = line.split()
        if kind == "blob" and size != "0":
            blobs[int(size)].add(blob_id)
    return blobs


def _is_one_of(blobs: dict[int, set[str]], file: Path, algorithm: str) -> bool:
    """Tell whether a file has the content of a blob. Data can be large, so it is read only if a size matches."""
    if not file.is_file():
        return False
    size = file.stat().st_size
    if size not in blobs:
        return False
    header = b"blob %d\0" % size
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, lambda: hashlib.new(algorithm, header))
    return digest.hexdigest() in blobs[size]


def _walk(path: Path) -> Iterator[Path]:
    """Yield a path and everything below it, without following links."""
    yield path
    real = path.resolve()
    for name, _ in tree.walk(real):
        if name != str(real):
            yield path / os.path.relpath(name, real)
