"""Brings the record of one session up to date with its transcript."""

import re
import zlib
from pathlib import Path
from typing import BinaryIO

from autoresearchd.base import files
from autoresearchd.friction import folders
from autoresearchd.friction.excerpts import Scrubber, shortened
from autoresearchd.friction.model import Kind
from autoresearchd.friction.records import Bookmark, Request, Session
from autoresearchd.friction.signs import language, signs
from autoresearchd.friction.signs.signs import Scene
from autoresearchd.friction.transcript import exchanges
from autoresearchd.friction.transcript.exchanges import Exchange

_MOST_SIGNS = 200
_MOST_REQUESTS = 50
_BYTES_CHECKED = 1024
_SKILL_BY_NAME = re.compile(r"([\w:-]+)`? skill\b")


def read(path: Path, known: Session | None, scrubber: Scrubber) -> Session:
    """Read on from the bookmark of `known`, or from the start if the file has not merely grown."""
    stamp = files.stamp(path)
    with path.open("rb") as file:
        session = Session()
        bookmark = Bookmark()
        if known and known.bookmark and _checksum(file, known.bookmark.end) == known.bookmark.checksum:
            session = known
            bookmark = known.bookmark
        _read_on(file, session, bookmark, scrubber)
    session.id = path.stem
    session.stamp = stamp
    session.bookmark = bookmark
    for sign in session.signs:
        sign.moment.session = path.stem
    return session


def _read_on(file: BinaryIO, session: Session, bookmark: Bookmark, scrubber: Scrubber) -> None:
    first_new = bookmark.last_exchange
    session.signs = [sign for sign in session.signs if sign.offset < first_new]
    session.requests = [request for request in session.requests if request.offset < first_new]
    before = None
    asked = None
    file.seek(bookmark.context)
    for exchange in exchanges.read(file):
        exchange.words = scrubber.scrub(exchange.words)
        exchange.slash_command = scrubber.scrub(exchange.slash_command)
        scene = Scene(exchange, before, asked, scrubber)
        if exchange.offset >= first_new:
            _add(session, scene)
            bookmark.context = (asked or before or exchange).offset
            bookmark.last_exchange = exchange.offset
        before = exchange
        if scene.is_request:
            asked = exchange
    bookmark.end = file.tell()
    bookmark.checksum = _checksum(file, bookmark.end)


def _add(session: Session, scene: Scene) -> None:
    exchange = scene.exchange
    if session.began is None:
        session.began = exchange.time
        session.first_exchange = exchange.id
        session.repository = folders.repository_of(exchange.folder)
    session.folders = list(dict.fromkeys([*session.folders, exchange.folder, *sorted(exchange.other_folders)]))
    _add_skills(session, scene)
    _add_reason_for_stop(session, scene)
    session.signs += signs.find(scene)
    del session.signs[:-_MOST_SIGNS]
    if scene.is_request and len(session.requests) < _MOST_REQUESTS:
        session.requests.append(_request(scene))


def _add_skills(session: Session, scene: Scene) -> None:
    exchange = scene.exchange
    if exchange.skills_offered:
        offered = {*session.skills_offered.split(), *exchange.skills_offered}
        session.skills_offered = " ".join(sorted(offered))
    used = [scene.scrubber.excerpt(call.subject) for call in exchange.calls if call.tool == "Skill"]
    for name in filter(None, [*used, exchange.slash_command]):
        session.skills_used.setdefault(name, exchange.offset)
    if session.requests and scene.asked and session.requests[-1].exchange == scene.asked.id:
        request = session.requests[-1]
        request.then_invoked = _called_for(exchange) or request.then_invoked


def _called_for(exchange: Exchange) -> str:
    if named := _SKILL_BY_NAME.search(exchange.words):
        return named[1]
    return exchange.slash_command


def _add_reason_for_stop(session: Session, scene: Scene) -> None:
    if scene.before is None or not scene.follows_stop:
        return
    for sign in session.signs:
        if sign.exchange == scene.before.id and sign.kind in (Kind.refusal, Kind.interruption):
            sign.moment.said = shortened(scene.exchange.words)


def _request(scene: Scene) -> Request:
    exchange = scene.exchange
    text = shortened(exchange.words)
    topic = " ".join(sorted(language.topic(text)))
    did = scene.action(next(iter(exchange.calls), None))
    return Request(exchange.id, exchange.offset, exchange.time, text, topic, did, exchange.tokens)


def _checksum(file: BinaryIO, end: int) -> int:
    start = max(end - _BYTES_CHECKED, 0)
    file.seek(start)
    return zlib.crc32(file.read(end - start))
