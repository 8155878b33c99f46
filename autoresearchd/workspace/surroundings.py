"""Links above a worktree, for a project whose commands look upward for something of the user's checkout.

Node finds `node_modules` that way, other tools their config, and a script `../../data`. With the links, they find what
they would find from `.worktrees/` in the checkout, and still nothing of ours is in there.
"""

import os
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository
from autoresearchd.workspace import places
from autoresearchd.workspace.scope.path_rules import is_within
from autoresearchd.workspace.toolchains import table as toolchains

_NEVER_LINKED = (".git", ".gitignore")  # Git must never find the user's checkout above.


class Surroundings:
    """Whether a project's worktrees get the links. They do until a baseline has shown that it needs none."""

    def __init__(self, project: Project, repository: Repository) -> None:
        self._project = project
        self._repository = repository
        self._file = paths.surroundings_file(project.name)
        self.are_linked = self._are_possible() and not self._has_recorded(are_needed=False)

    @property
    def are_needed(self) -> bool:
        return self.are_linked and self._has_recorded(are_needed=True)

    @property
    def are_in_doubt(self) -> bool:
        return self.are_linked and not self.are_needed

    def record(self, *, are_needed: bool) -> None:
        """Save whether worktrees need the links above them.

        The answer holds until the commands, or the keys that provide for them, change.
        """
        files.write_state(self._file, self._answer(are_needed))
        self.are_linked = are_needed

    def could_explain(self, failure: str) -> bool:
        """Whether the links would offer anything that a worktree lacks, or the failure names a path upward."""
        has_folders_between = self._repository.root.parent != _top(self._project)
        return has_folders_between or "../" in failure or bool(self.untracked())

    def untracked(self) -> list[str]:
        """List what git does not track in the project's folder and those above it, but for `copy` and `link`."""
        repository = self._repository
        listing = repository.git.fields("ls-files", "-z", "--others", "--directory")
        found = [repository.relative(path.rstrip("/")) for path in listing]
        provided = [*self._project.copy, *self._project.link, places.INSIDE]
        return [path for path in found if not is_within(path, provided)]

    def _are_possible(self) -> bool:
        """A project gets none if it could never have had its worktrees in the checkout unasked."""
        folder = self._repository.folder
        if self._project.worktree_dir or not self._project.runs_commands:
            return False
        if folder.is_relative_to(paths.claude_dir().resolve()) or ".claude" in folder.parts:
            return False
        return not toolchains.finds_own_code_above(folder)

    def _has_recorded(self, *, are_needed: bool) -> bool:
        try:
            return self._file.read_bytes() == self._answer(are_needed)
        except FileNotFoundError:
            return False

    def _answer(self, are_needed: bool) -> bytes:
        word = "needed" if are_needed else "not needed"
        return f"{digests.digest(self._project.path, digests.evaluation(self._project))} {word}\n".encode()


def place_in(outermost: Path, project: Project) -> Path:
    """The folder that stands for `.worktrees/`, where `outermost` stands for the topmost that is linked."""
    return outermost.joinpath(*_way_down(project))


def link(outermost: Path, project: Project) -> None:
    """Make a folder for each on the way down to `.worktrees/`, with a link to everything else that is in it."""
    real = _top(project)
    stand_in = outermost
    for next_step in _way_down(project):
        _link_entries(real, stand_in, but=next_step)
        real /= next_step
        stand_in /= next_step
    _link_entries(real, stand_in, but=outermost.name)


def _link_entries(real: Path, stand_in: Path, but: str) -> None:
    stand_in.mkdir()
    names = []
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        names = os.listdir(real)
    for name in names:
        leads_back_here = stand_in.is_relative_to(real / name)
        if name != but and name not in _NEVER_LINKED and not leads_back_here:
            (stand_in / name).symlink_to(real / name)


def _way_down(project: Project) -> tuple[str, ...]:
    return (*Path(project.path).resolve().relative_to(_top(project)).parts, places.INSIDE)


def _top(project: Project) -> Path:
    """The lowest folder that is above both the checkout and the worktrees. What is higher is found without links."""
    return Path(os.path.commonpath([Path(project.path).resolve(), places.parent_of(project)]))
