"""Copies of the base's worktree, taken when it had just been set up and checked."""

import time
from pathlib import Path

import msgspec
import psutil

from autoresearchd.base import labels, paths
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository
from autoresearchd.workspace import places
from autoresearchd.workspace.kept import shelf, stamps
from autoresearchd.workspace.kept.shelf import Shelf
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.scope.path_rules import PathRules, is_within
from autoresearchd.workspace.surroundings import Surroundings
from autoresearchd.workspace.worktrees import Worktree

_LONGEST_SECONDS = 12 * 3600  # No stamp shows that rustup has a new compiler, or a registry a new release.


class Build(msgspec.Struct):
    commit: str
    recipe: str
    made_at: float
    outputs: dict[str, list[str]]  # The lines that each check printed.


class KeptBuilds:
    """One base's builds: at most one for each of `labels.KEPT_SIDES`."""

    def __init__(
        self, project: Project, repository: Repository, surroundings: Surroundings, *, sandboxed: bool
    ) -> None:
        self._surroundings = surroundings
        self._project = project
        self._repository = repository
        self._sandboxed = sandboxed
        self._shelves = {label: Shelf(paths.kept_dir(project.name) / label, Build) for label in labels.KEPT_SIDES}

    def labels_of(self, commit: str) -> list[str]:
        """The labels under which a commit has been kept. Its builds there may no longer be good."""
        notes = {label: each.note() for label, each in self._shelves.items()}
        return [label for label, build in notes.items() if build and build.commit == commit]

    def recipe(self, commit: str, checks: list[str]) -> str:
        """A digest of all that a build made now would depend on."""
        project = self._project
        return stamps.digest(
            (commit, project.setup, checks),
            (project.path, places.parent_of(project), self._surroundings.are_linked),
            (self._sandboxed, project.writable, project.integrity, project.study_data),
            stamps.of_untracked(project, self._repository.folder),
            stamps.of_tools(),
            psutil.boot_time(),  # The copy is not synced, so a power cut may leave it with holes.
        )

    def find(self, label: str, recipe: str) -> Build | None:
        kept = self._shelves[label]
        build = kept.note()
        if build is None or build.recipe != recipe:
            return None
        is_recent = 0 <= time.time() - build.made_at < _LONGEST_SECONDS
        if is_recent and kept.is_untouched():
            return build
        return None

    def restore(self, label: str, worktree: Worktree) -> bool:
        """Replace a worktree's files with the kept ones. If this returns False, the worktree is of no use."""
        kept = self._shelves[label]
        try:
            for name, folder in _parts(worktree).items():
                remove_tree(folder)
                shelf.copy(kept.files / name, folder)
        except OSError:
            return False
        if not kept.is_untouched():
            return False
        worktree.refresh_index()
        return True

    def keep(self, label: str, worktree: Worktree, recipe: str, outputs: dict[str, list[str]]) -> None:
        """Keep a worktree in which only its own commit's set-up and checks have run, if they built anything."""
        for other in set(labels.KEPT_SIDES) - set(self.labels_of(worktree.commit)):
            self.drop(other)
        if self._holds_a_build(worktree):
            self._shelves[label].fill(_parts(worktree), Build(worktree.commit, recipe, time.time(), outputs))

    def drop(self, label: str) -> None:
        self._shelves[label].clear()

    def _holds_a_build(self, worktree: Worktree) -> bool:
        """A set-up that leaves nothing here does its work elsewhere, and a copy could not stand in for it."""
        project = self._project
        brought_in = project.copy + project.link
        changes = worktree.changes(whole_folders=True, ignored=True)
        made = [path for path in changes if not any(is_within(each, [path]) for each in brought_in)]
        if project.setup:
            return bool(made) or worktree.has_temporary_files()
        rules = PathRules(project, pinned=[])
        return any(not rules.is_litter(path) and not rules.is_litter(path + "/") for path in made)


def _parts(worktree: Worktree) -> dict[str, Path]:
    return {"worktree": worktree.root, "temp": worktree.temp}
