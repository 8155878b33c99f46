"""Keeping study data out of reach, under `integrity: confirmatory`. Where that cannot be done, nothing runs."""

import os
from pathlib import Path

from autoresearchd.config.schema import Project
from autoresearchd.state import paths
from autoresearchd.state.errors import Blocked
from autoresearchd.workspace import sandbox
from autoresearchd.workspace.repository import Repository

REFUSAL = "`integrity: confirmatory` must keep the study data unreadable, and cannot"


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
    if any(repository.root.is_relative_to(place) for place in hidden):
        raise Blocked(f"{REFUSAL}: `study_data` holds the repository itself. Name only the data.")
    return hidden


def _with_targets(path: Path) -> list[Path]:
    """Tools such as DVC fill a data folder with links to files elsewhere."""
    if not path.exists():  # It may be a typo, with the real data in the open.
        raise Blocked(f"{REFUSAL}: {paths.shorten(path)} does not exist. Correct `study_data`, or create the folder.")
    real = path.resolve()
    entries = (Path(folder, name) for folder, inner, names in os.walk(real) for name in inner + names)
    return [real, *(entry.resolve() for entry in entries if entry.is_symlink() and entry.exists())]
