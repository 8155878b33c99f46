"""The index: what has been learned of each transcript, in one private file that may be deleted at any time."""

import os
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from autoresearchd.base import files, locks, paths
from autoresearchd.friction.excerpts import Scrubber
from autoresearchd.friction.folders import LeftOut
from autoresearchd.friction.index import reading, topics
from autoresearchd.friction.records import Session

_VERSION = 1  # Raise it when transcripts are to be read again.
_KEPT_SECONDS = 90 * 24 * 3600  # After a deleted transcript was last written. Claude Code deletes them after 30 days.
_LOCK = "friction"


class _Index(Struct):
    version: int
    sessions: dict[str, Session]


def sessions(left_out: LeftOut) -> list[Session]:
    """Bring the index up to date, and list the user's sessions, oldest first."""
    with locks.hold(_LOCK):
        known = _load()
        if _update(known, left_out):
            topics.give_keys([sign for session in known.values() for sign in session.signs])
            _save(known)
    began = [(session.began, name) for name, session in known.items() if session.began]
    return [known[name] for _time, name in sorted(began)]


def _update(known: dict[str, Session], left_out: LeftOut) -> bool:
    """Return whether anything changed."""
    scrubber = Scrubber()
    transcripts = _transcripts()
    has_changed = False
    for name, path in transcripts.items():
        old = known.get(name)
        if old and _is_current(old, path, left_out):
            continue
        if not os.path.isfile(path):
            continue
        try:
            known[name] = reading.read(path, old, scrubber)
        except OSError:  # It is gone, or is not ours to read.
            continue
        has_changed = True

    for name, session in list(known.items()):
        if name not in transcripts and _has_expired(session):
            del known[name]
            has_changed = True
        elif session.bookmark and _is_left_out(session, left_out):
            known[name] = Session(stamp=session.stamp, folders=session.folders, repository=session.repository)
            has_changed = True
    return has_changed


def _transcripts() -> dict[str, Path]:
    """By session. Those of subagents lie deeper, and hold no word of the user's."""
    found = sorted((paths.claude_dir() / "projects").glob("*/*.jsonl"), key=str)
    return {path.name: path for path in found if path.name.isprintable()}


def _is_current(session: Session, path: Path, left_out: LeftOut) -> bool:
    if session.stamp != files.stamp(path):
        return False
    return session.bookmark is not None or _is_left_out(session, left_out)


def _is_left_out(session: Session, left_out: LeftOut) -> bool:
    return any(left_out.has(folder) for folder in [*session.folders, session.repository] if folder)


def _has_expired(session: Session) -> bool:
    if session.stamp is None:
        return True
    _inode, written_ns, _size = session.stamp
    return time.time() - written_ns / 1e9 > _KEPT_SECONDS


def _load() -> dict[str, Session]:
    try:
        index = msgspec.msgpack.decode(paths.friction_index().read_bytes(), type=_Index)
    except (OSError, ValueError):
        return {}
    if index.version != _VERSION:
        return {}
    return index.sessions


def _save(known: dict[str, Session]) -> None:
    data = msgspec.msgpack.encode(_Index(_VERSION, known))
    files.write_atomically(paths.friction_index(), data, rights=0o600)
