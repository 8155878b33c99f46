"""Notes that the daemon leaves for the hook and the status line, which cannot load the config or fold the log."""

from collections.abc import Mapping
from pathlib import Path

from autoresearchd.base import files, live, locks, paths
from autoresearchd.base.text import listing

MOST_NAMES = 3  # Of projects in one sentence.

# The names of the live files.
_QUESTIONS = "questions"
_REFUSAL = "refusal"

_STUCK = "stuck"  # This is `State.STUCK`, whose package loads libraries.


def note_questions(states: Mapping[str, str], log_stamp: object) -> None:
    """Note the projects that are stuck or blocked, with their states, as of the log that has this stamp."""
    note: dict[str, object] = {"states": states, "log": None}
    if states:
        note["log"] = str(log_stamp)
    if note != live.read(_QUESTIONS):
        live.write(_QUESTIONS, **note)


def questions() -> list[str]:
    """A sentence that names the projects that wait for the user, if there are any."""
    note = live.read(_QUESTIONS)
    if not note.get("states") or not _is_current(note["log"]):
        return []
    needs = [_need(project, state) for project, state in note["states"].items()]
    return [f"{listing(needs, MOST_NAMES)} (/autoresearch status)."]


def note_refusal(config: Path, cause: str | None) -> None:
    """Note why the daemon could not start on this version of the config, or with None that it could."""
    live.write(_REFUSAL, config=str(files.stamp(config)), cause=cause)


def refusal(config: Path) -> str | None:
    """A sentence on why the daemon could not start, unless the config has changed since."""
    note = live.read(_REFUSAL)
    if note.get("cause") and note["config"] == str(files.stamp(config)):
        return f"The daemon could not start last time: {note['cause'].rstrip('.')}."
    return None


def _is_current(log_stamp: str) -> bool:
    """A note of questions holds while a daemon keeps it up to date, and afterwards until something is logged."""
    return log_stamp == str(files.stamp(paths.log_file())) or locks.is_held(locks.DAEMON)


def _need(project: str, state: str) -> str:
    if state == _STUCK:
        return f"{project} needs an answer"
    return f"{project} is blocked"
