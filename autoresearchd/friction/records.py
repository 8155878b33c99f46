"""What the index keeps of a session. Every text here has been scrubbed."""

from datetime import datetime

from msgspec import Struct, field

from autoresearchd.friction.model import Action, Kind, Moment


class Sign(Struct, array_like=True, gc=False):
    """One thing that may be a friction, if it recurs."""

    exchange: str  # A fork copies its parent's exchanges, with their ids.
    kind: Kind
    moment: Moment
    key: str = ""  # Empty until a sign that has only a topic is put with others.
    topic: str = ""  # Stems, with spaces between them.
    wanted: Action | None = None
    unwanted: Action | None = None
    offset: int = 0


class Request(Struct, array_like=True, gc=False):
    """Something that the user asked for, to compare with the descriptions of skills."""

    exchange: str
    offset: int
    time: datetime
    text: str
    topic: str
    did: Action | None
    tokens: int
    then_invoked: str = ""  # The slash command or skill that the user called for next.


class Bookmark(Struct, array_like=True):
    """Where to go on reading. The last exchange may grow, and is understood only with those just before it."""

    context: int = 0
    last_exchange: int = 0
    end: int = 0
    checksum: int = 0  # Of the bytes before `end`.


class Session(Struct):
    id: str = ""
    stamp: tuple[int, int, int] | None = None
    bookmark: Bookmark | None = None  # None if nothing is kept, as of a session that is left out.
    first_exchange: str = field(name="first_turn", default="")
    began: datetime | None = None
    folders: list[str] = []
    repository: str | None = None
    skills_offered: str = ""  # Names, with spaces between them.
    skills_used: dict[str, int] = {}  # The offset of the first exchange in which each was used.
    signs: list[Sign] = []
    requests: list[Request] = []
