"""Landing a commit on a project's branch, and putting on record what that has left untidy."""

from autoresearchd.base.text import printable
from autoresearchd.config import digests
from autoresearchd.git import landing, tears
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.workspace.workspace import Workspace


class Lander:
    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self._workspace = workspace
        self._log = log
        self._progress = progress

    def land(self, base: str, commit: str) -> landing.Obstacle | None:
        """Move the branch from `base` to `commit`. Returns None, or why that cannot be done now."""
        workspace = self._workspace
        if workspace.project.has_own_branch:  # Then no file of the user's changes, whatever they have checked out.
            return landing.move_unused(workspace.repository, workspace.branch, base, commit, self._report)
        return landing.land(workspace.repository, workspace.branch, base, commit, self._report)

    def _report(self, tear: tears.Tear) -> None:
        row = row_of(self._log.name, tear)
        self._log.append(row)
        self._progress.listener.note(f"{row.detail}: {row.command}")


def row_of(project: str, tear: tears.Tear) -> rows.Tear:
    files = [printable(path) for path in tear.files]
    return rows.Tear(
        project=project,
        detail=printable(tear.detail),
        command=printable(tear.command),
        folder=printable(str(tear.folder)),
        files=files,
        stamp=digests.digest(tears.stamp(tear.folder, files)),
    )
