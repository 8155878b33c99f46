"""Running a probe on code that has been altered to test the probe."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from autoresearchd.base import labels
from autoresearchd.measure.probes import changes
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree


@contextmanager
def worktree(workspace: Workspace, commit: str, files: Mapping[str, list[str]]) -> Iterator[Worktree]:
    """A fresh worktree, in which these files got these lines before it was set up. A file with none stays as it is."""
    with workspace.worktree(labels.PROBED, commit, setup=False) as fresh:
        for path, lines in files.items():
            if lines:
                changes.write(fresh.folder / path, lines)
        set_up(workspace, fresh)
        yield fresh


def set_up(workspace: Workspace, fresh: Worktree) -> None:
    with suppress(CommandFailed):  # What matters is how the probe then fares.
        workspace.set_up(fresh)
