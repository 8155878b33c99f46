"""What the hook has to tell. It cannot load the config or fold the log, so the daemon leaves it notes."""

from collections import Counter
from pathlib import Path

from autoresearchd.base import files, live, locks, paths
from autoresearchd.base.text import listing
from autoresearchd.claude_code import stdin

_QUESTIONS, _REFUSAL, _TOLD = "questions", "refusal", "told"
_NAMES = 3

# The cost of looking for merges must not grow with the log.
_MOST_BYTES = 1024 * 1024
_MOST_ROWS = 200


def note_questions(states: dict[str, str], log_stamp: object) -> None:
    """`states` has the projects that are stuck or blocked, as of the log with that stamp."""
    note = {"states": states, "log": str(log_stamp) if states else None}
    if note != live.read(_QUESTIONS):
        live.write(_QUESTIONS, **note)


def questions() -> list[str]:
    """A note holds while the daemon keeps it up to date, and afterwards until something is logged."""
    note = live.read(_QUESTIONS)
    if not note.get("states") or not (note["log"] == str(files.stamp(paths.log_file())) or locks.is_held(locks.DAEMON)):
        return []
    needs = [
        f"{name} {'needs an answer' if state == 'stuck' else 'is blocked'}" for name, state in note["states"].items()
    ]
    return [f"{listing(needs, _NAMES)} (/autoresearch status)."]


def note_refusal(config: Path, cause: str | None) -> None:
    """Why the daemon could not start on this version of the config. None once it has."""
    live.write(_REFUSAL, config=str(files.stamp(config)), cause=cause)


def refusal(config: Path) -> str | None:
    note = live.read(_REFUSAL)
    if note.get("cause") and note["config"] == str(files.stamp(config)):
        return f"The daemon could not start last time: {note['cause'].rstrip('.')}."
    return None


def wins() -> list[str]:
    """What was merged, and what came to wait for review, since this was last called."""
    added, is_all = _added_to_log()
    return [*_merged(added, is_all), *_for_review(added)]


def _merged(added: bytes, is_all: bool) -> list[str]:
    lines = _lines_with(added, b'"keep"')
    projects = Counter(
        str(row.get("project"))
        for row in map(stdin.parse, lines[-_MOST_ROWS:])
        if row.get("status") == "keep" and row.get("type") in ("experiment", "resolution")
    )
    if not (total := projects.total()):
        return []
    least = "" if is_all and len(lines) <= _MOST_ROWS else "At least "
    merged = f"{least}{total} experiment{' was' if total == 1 else 's were'} merged"
    return [f"{merged} in {listing(list(projects), _NAMES)} since you last looked (/autoresearch log)."]


def _for_review(added: bytes) -> list[str]:
    def about(marker: bytes, kind: str) -> set[tuple[str, str]]:
        found = map(stdin.parse, _lines_with(added, marker)[-_MOST_ROWS:])
        return {(str(row.get("project")), str(row.get("id"))) for row in found if row.get("type") == kind}

    won = about(b'"for_review":true', "experiment")
    if not (waiting := won and won - about(b'"resolution"', "resolution")):
        return []
    winners = "1 new winner waits" if len(waiting) == 1 else f"{len(waiting)} new winners wait"
    return [
        f"{winners} for your review in {listing(sorted({name for name, _ in waiting}), _NAMES)} (/autoresearch status)."
    ]


def _lines_with(added: bytes, marker: bytes) -> list[bytes]:
    return [line for line in added.split(b"\n") if marker in line] if marker in added else []


def _added_to_log() -> tuple[bytes, bool]:
    """The last of the whole lines that are new, and whether they are all of them."""
    if (stamp := files.stamp(paths.log_file())) is None:
        return b"", True
    (inode, _, size), told = stamp, live.read(_TOLD)
    known = told["offset"] if told.get("inode") == inode and told["offset"] <= size else 0
    if known == size:
        return b"", True
    start = max(known, size - _MOST_BYTES)
    with paths.log_file().open("rb") as file:
        file.seek(start)
        data = file.read(size - start)
    whole = data[: data.rfind(b"\n") + 1]
    live.write(_TOLD, inode=inode, offset=start + len(whole))
    return whole, start == known
