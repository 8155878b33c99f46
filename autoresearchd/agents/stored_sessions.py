"""The conversations that an experiment's agent stores among the user's own. Recovery deletes those of a dead worker."""

from contextlib import suppress

import msgspec

from autoresearchd.agents.protocol import Agent, Session
from autoresearchd.base.errors import Failure
from autoresearchd.config import schema
from autoresearchd.log import records

_SUFFIX = "sessions"


class _Stored(msgspec.Struct):
    agent: schema.Agent  # The config may name another by the time of recovery.
    id: str


def note(project: schema.Project, number: int, session_id: str) -> None:
    """Write down that the project's agent is storing a conversation of this experiment."""
    known = _read(project.name, number)
    if all(each.id != session_id for each in known):
        known.append(_Stored(project.agent, session_id))
        records.write(project.name, number, _SUFFIX, msgspec.json.encode(known), sync=True)


def forget_all(project: str, number: int) -> None:
    """Have the agent delete them. One that can no longer be run holds nothing up."""
    for stored in _read(project, number):
        agent: Agent = stored.agent.kind.implementation()(stored.agent)
        with suppress(Failure, OSError):
            agent.forget(Session(stored.id))


def _read(project: str, number: int) -> list[_Stored]:
    try:
        return msgspec.json.decode(records.read(project, number, _SUFFIX), type=list[_Stored])
    except msgspec.DecodeError:
        return []
