"""How far into the log a wiki has got, so that an update reads and writes only what is new."""

from pathlib import Path

import msgspec

from autoresearchd.log import log, reader

_FILE = ".progress.json"


class Bookmark(msgspec.Struct):
    seal: str = ""  # Of the log up to the cursor. It shows whether the log has been replaced.
    cursor: reader.Cursor = msgspec.field(default_factory=reader.Cursor)
    last_id: int = 0
    specifications: int = 0
    imported: int = 0
    indexes: dict[str, dict[str, int]] = {}  # By `outcomes` and `files`: each page's title and number of entries.


def take(folder: Path) -> Bookmark:
    """Take the bookmark out of a wiki. If it has none that fits the log, give one at the log's start.

    So an update that dies before `put_back` leaves no bookmark, and the next one does not trust its pages.
    """
    bookmark = _remove(folder / _FILE)
    if bookmark and bookmark.seal == log.seal(bookmark.cursor.offset):
        return bookmark
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Bookmark()


def put_back(folder: Path, bookmark: Bookmark) -> None:
    bookmark.seal = log.seal(bookmark.cursor.offset)
    (folder / _FILE).write_bytes(msgspec.json.encode(bookmark))


def _remove(file: Path) -> Bookmark | None:
    try:
        bookmark = msgspec.json.decode(file.read_bytes(), type=Bookmark)
        file.unlink()
    except (OSError, msgspec.DecodeError, UnicodeError):
        return None
    return bookmark
