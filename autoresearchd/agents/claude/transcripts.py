"""The transcript by which Claude Code takes up a conversation again. It lies among the user's own, for a while."""

from contextlib import suppress
from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.base.text import json_object
from autoresearchd.workspace.removal import remove_tree


def prepare_resume(session: str) -> bool:
    """Make a transcript ready to resume, and say whether there is one.

    Its record of cost is taken out, so that the next run reports, and caps, only its own.
    """
    for transcript in _find(session):
        lines = transcript.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if json_object(line.decode(errors="replace")).get("type") != "cost-state"]
        files.write_atomically(transcript, b"".join(kept))
        return True
    return False


def remove(session: str) -> None:
    """Delete a session's files. Their folder goes only if it is then empty, as the user's sessions may share it."""
    for transcript in _find(session):
        folder = transcript.parent
        remove_tree(folder / session)
        remove_tree(transcript)
        for emptied in (folder / "memory", folder):
            with suppress(OSError):
                emptied.rmdir()
    remove_tree(paths.claude_dir() / "session-env" / session)


def _find(session: str) -> list[Path]:
    return list(paths.claude_dir().glob(f"projects/*/{session}.jsonl"))
