"""A project's lasting notes: one page that its authors keep up, and the user may edit. They are never evidence."""

from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.base.text import fit, printable

MOST_BYTES = 5000


def file(project: str) -> Path:
    """The file of the notes. It lies in the state folder, where neither a critic nor a probe's writer can read it."""
    return paths.state_dir() / "notes" / f"{project}.md"


def read(project: str) -> str:
    try:
        return file(project).read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""


class Notebook:
    """The notes as one author knows them."""

    def __init__(self, project: str) -> None:
        self._project = project
        self._known = read(project)

    def rewrite(self, given: object) -> str | None:
        """Take an answer's `notes`, if it has any. Gives the reason if they are not saved."""
        if not isinstance(given, str) or not given.strip():
            return None
        if read(self._project) != self._known:
            return "you have edited them meanwhile"
        if len(self._known.encode()) > MOST_BYTES:
            return f"yours have more than the {MOST_BYTES:,} bytes that an agent is shown"
        self._known = fit(printable(given), MOST_BYTES).strip()
        files.write_state(file(self._project), f"{self._known}\n".encode())
        return None
