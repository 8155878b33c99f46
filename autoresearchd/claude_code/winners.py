"""Telling the user of the winners that the log has gained since the hook last looked."""

from autoresearchd.base import files, live, paths
from autoresearchd.base.text import listing
from autoresearchd.claude_code import stdin
from autoresearchd.claude_code.news import MOST_NAMES

_TOLD = "told"  # The live file that says how far the log has been read.

# The cost of looking must not grow with the log.
_MOST_BYTES = 1024 * 1024
_MOST_ROWS = 200

# The log's words. Its package loads libraries, and so cannot be imported here.
_EXPERIMENT = "experiment"
_RESOLUTION = "resolution"
_KEEP = "keep"


def news() -> list[str]:
    """Sentences on what was merged, and what came to wait for review, since this was last called."""
    added, is_all = _added_to_log()
    return _merged(added, is_all) + _waiting_for_review(added)


def _merged(added: bytes, is_all: bool) -> list[str]:
    lines = _lines_with(added, f'"{_KEEP}"')
    projects = [str(row.get("project")) for row in _last_rows(lines) if _is_merge(row)]
    if not projects:
        return []
    merged = f"{len(projects)} experiments were merged"
    if len(projects) == 1:
        merged = "1 experiment was merged"
    if not is_all or len(lines) > _MOST_ROWS:
        merged = f"At least {merged}"
    names = list(dict.fromkeys(projects))
    return [f"{merged} in {listing(names, MOST_NAMES)} since you last looked (/autoresearch log)."]


def _is_merge(row: dict[str, object]) -> bool:
    return row.get("status") == _KEEP and row.get("type") in (_EXPERIMENT, _RESOLUTION)


def _waiting_for_review(added: bytes) -> list[str]:
    waiting = _experiments_in(_lines_with(added, '"for_review":true'), _EXPERIMENT)
    if waiting:
        waiting -= _experiments_in(_lines_with(added, f'"{_RESOLUTION}"'), _RESOLUTION)
    if not waiting:
        return []
    winners = f"{len(waiting)} new winners wait"
    if len(waiting) == 1:
        winners = "1 new winner waits"
    names = sorted({project for project, _ in waiting})
    return [f"{winners} for your review in {listing(names, MOST_NAMES)} (/autoresearch status)."]


def _experiments_in(lines: list[bytes], row_type: str) -> set[tuple[str, str]]:
    """The project and the id of each experiment that a row of this type is about."""
    rows = [row for row in _last_rows(lines) if row.get("type") == row_type]
    return {(str(row.get("project")), str(row.get("id"))) for row in rows}


def _last_rows(lines: list[bytes]) -> list[dict[str, object]]:
    return [stdin.parse(line) for line in lines[-_MOST_ROWS:]]


def _lines_with(added: bytes, text: str) -> list[bytes]:
    """Pick the lines that are worth parsing, which is far slower than searching them."""
    marker = text.encode()
    if marker not in added:
        return []
    return [line for line in added.split(b"\n") if marker in line]


def _added_to_log() -> tuple[bytes, bool]:
    """Read the last of the log's new, whole lines, and note them as told. Also says whether none was skipped."""
    stamp = files.stamp(paths.log_file())
    if stamp is None:
        return b"", True
    inode, _, size = stamp
    told_until = _told_until(inode, size)
    if told_until == size:
        return b"", True
    start = max(told_until, size - _MOST_BYTES)
    lines = _whole_lines(start, size)
    live.write(_TOLD, inode=inode, offset=start + len(lines))
    return lines, start == told_until


def _told_until(inode: int, size: int) -> int:
    """The offset up to which the log has been told. It is 0 if the log has been replaced or cut since."""
    told = live.read(_TOLD)
    if told.get("inode") != inode or told["offset"] > size:
        return 0
    offset: int = told["offset"]
    return offset


def _whole_lines(start: int, end: int) -> bytes:
    with paths.log_file().open("rb") as file:
        file.seek(start)
        data = file.read(end - start)
    return data[: data.rfind(b"\n") + 1]
