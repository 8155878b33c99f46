"""Leaving what the trial has built to the project's first experiment."""

from contextlib import suppress
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.config.schema import Project
from autoresearchd.workspace.access import Actor
from autoresearchd.workspace.removal import remove_tree


def hand_over(stand_in: Project, project: Project) -> None:
    """Move the compilers' caches and the compiled dependencies. No agent has run, so none has written to them."""
    forget(project)
    for source, target in zip(_folders(stand_in), _folders(project), strict=True):
        with suppress(OSError):  # It is only built again.
            if any(source.iterdir()):
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)


def forget(project: Project) -> None:
    for folder in _folders(project):
        remove_tree(folder)


def _folders(project: Project) -> list[Path]:
    return [paths.cache_dir(project.name) / Actor.MEASURE, paths.kept_dir(project.name)]
