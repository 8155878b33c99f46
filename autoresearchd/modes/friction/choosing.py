"""Which friction is next, and which of its moments its author may see."""

import hashlib

from autoresearchd.config.schema import Project
from autoresearchd.friction.model import Friction, Moment
from autoresearchd.friction.survey import survey
from autoresearchd.log.fold.frictions import Frictions, Tried
from autoresearchd.log.words import Status

_TRIES_AT_ONCE = 2
_RECURRENCES_FOR_ANOTHER_TRY = 3
_SHARE_HELD_BACK = 1 / 3


def listed(project: Project) -> list[Friction]:
    """The worst first."""
    return survey(project.transcripts_except).frictions


def by_key(project: Project, key: str) -> Friction | None:
    if not key or not project.learns_from_transcripts:
        return None
    return next((friction for friction in listed(project) if friction.key == key), None)


def open_ones(frictions: list[Friction], known: Frictions) -> list[Friction]:
    """Those that no change answers yet, and that are still worth an experiment."""
    return [friction for friction in frictions if _is_open(friction, known.tried.get(friction.key))]


def shown(friction: Friction) -> list[Moment]:
    hidden = held_back(friction)
    return [moment for moment in friction.moments if moment not in hidden]


def held_back(friction: Friction) -> list[Moment]:
    """A request's text decides, so that it stays held back as sessions are added. With only one text, none is."""
    requests = sorted({moment.request for moment in friction.moments if moment.request}, key=_lot)
    drawn = [request for request in requests if _lot(request) < _SHARE_HELD_BACK] or requests[:1]
    hidden = drawn[: len(requests) - 1]
    return [moment for moment in friction.moments if moment.request in hidden]


def _lot(request: str) -> float:
    """A number from 0 to 1."""
    return hashlib.sha256(request.casefold().encode()).digest()[0] / 256


def _is_open(friction: Friction, tried: Tried | None) -> bool:
    if tried is None:
        return True
    if tried.status.is_win or tried.status == Status.REJECTED:
        return False
    if tried.status == Status.DISCARD and tried.tries < _TRIES_AT_ONCE and not tried.is_given_up:
        return True
    return len([time for time in friction.seen if time > tried.time]) >= _RECURRENCES_FOR_ANOTHER_TRY
