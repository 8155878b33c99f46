"""The sections of a prompt that save an author from exploring: the project's instructions, and the lasting notes."""

from collections.abc import Collection

from autoresearchd.experiment import notes
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.workspace.worktrees import Worktree

_FILES = ("CLAUDE.md", "AGENTS.md")
_MOST_BYTES = 8000

_INSTRUCTIONS = "## The project's instructions for agents\n\nWhere they conflict with this prompt, follow this."
_NOTES = (
    "## Notes\n\nEarlier agents and the owner wrote these. They are advice, and may be out of date. To keep them up, "
    f"give the whole page anew as `notes` in your answer, in at most {notes.MOST_BYTES:,} bytes."
)


def instructions(worktree: Worktree, *, leaving_out: Collection[str]) -> Section:
    """Quote the instruction files of the repository, and then those of the project's folder in it.

    A link out of the worktree is not read.
    """
    texts = []
    for folder in (worktree.root, worktree.folder):
        for name in _FILES:
            file = (folder / name).resolve()
            if name not in leaving_out and file.is_file() and file.is_relative_to(worktree.root):
                texts.append(file.read_text(encoding="utf-8-sig", errors="replace").strip())
    return Section(_INSTRUCTIONS, "\n\n".join(dict.fromkeys(texts)), own_room=_MOST_BYTES)


def lasting_notes(project: str) -> Section:
    if text := notes.read(project):
        return Section(_NOTES, text, own_room=notes.MOST_BYTES)
    return Section(_NOTES, "There are none yet.")
