"""The base's compiled dependencies, of which every new worktree gets a copy."""

import os
from pathlib import Path

import msgspec

from autoresearchd.base import paths
from autoresearchd.config.schema import Project
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository
from autoresearchd.workspace.kept import shelf, stamps
from autoresearchd.workspace.kept.shelf import Shelf
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.worktrees import Worktree


class _Compiled(msgspec.Struct):
    commit: str
    recipe: str
    entries: list[str]  # Files and folders, from the worktree's root.


class KeptDependencies:
    """They outlast a base, as the toolchain itself notices a new version, compiler or flag."""

    def __init__(self, project: Project, repository: Repository) -> None:
        self._project = project
        self._repository = repository
        self._shelf = Shelf(paths.kept_dir(project.name) / "dependencies", _Compiled)

    def keep(self, worktree: Worktree) -> None:
        """Take them from a worktree that no agent's or candidate's code can have written to."""
        entries = _compiled_in(worktree)
        if not entries:
            return
        compiled = _Compiled(worktree.commit, self._recipe(), entries)
        self._shelf.fill({entry: worktree.root / entry for entry in entries}, compiled)
        os.sync()  # They outlast a restart too, and a power cut must not leave them with holes.

    def suit(self, worktree: Worktree) -> bool:
        """Whether any are kept that this worktree could use."""
        return bool(self._entries_for(worktree))

    def seed(self, worktree: Worktree) -> None:
        """Give a worktree those that it lacks: all of them or none."""
        missing = [entry for entry in self._entries_for(worktree) if _is_free(worktree.root / entry)]
        if missing and not self._copy(missing, worktree.root):
            for entry in missing:
                remove_tree(worktree.root / entry)

    def drop(self) -> None:
        self._shelf.clear()

    def _entries_for(self, worktree: Worktree) -> list[str]:
        compiled = self._shelf.note()
        if compiled is None or compiled.recipe != self._recipe() or not self._shelf.is_untouched():
            return []
        try:
            changed = Git(self._repository.root).fields(
                "diff-tree", "-r", "-z", "--name-only", compiled.commit, worktree.commit
            )
        except GitError:  # The commit is gone.
            return []
        if any(toolchains.is_part_of_dependency(worktree.root, path) for path in changed):
            return []
        return compiled.entries

    def _copy(self, entries: list[str], root: Path) -> bool:
        try:
            for entry in entries:
                shelf.copy(self._shelf.files / entry, root / entry)
        except OSError:
            return False
        return self._shelf.is_untouched()

    def _recipe(self) -> str:
        project = self._project
        return stamps.digest(project.path, project.setup, stamps.of_untracked(project, self._repository.folder))


def _compiled_in(worktree: Worktree) -> list[str]:
    """Only folders that git ignores count. In any other, the copies would pass for an author's change."""
    untracked = worktree.changes(whole_folders=True, ignored=True)
    ignored = untracked.keys() - worktree.changes(whole_folders=True).keys()
    found: list[Path] = []
    for path in ignored:
        folder = worktree.root / worktree.repository.from_root(path)
        if folder.is_dir() and not folder.is_symlink():
            found += toolchains.compiled_dependencies(worktree.root, folder)
    return sorted(str(path.relative_to(worktree.root)) for path in found)


def _is_free(path: Path) -> bool:
    """Is nothing there, and no link on the way? A candidate's link may lead anywhere."""
    return not os.path.lexists(path) and Path(os.path.realpath(path)) == path
