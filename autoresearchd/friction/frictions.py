"""Sums up the signs that share a key as one friction."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from autoresearchd.base.text import one_line
from autoresearchd.friction.model import Action, Friction, Kind
from autoresearchd.friction.records import Session, Sign
from autoresearchd.friction.signs import commands, language

_MOST_MOMENTS = 12
_LONGEST_SUMMARY = 160


@dataclass
class Group:
    """The signs of one key. A session and its forks count as one."""

    key: str
    signs: list[Sign] = field(default_factory=list)
    first_signs: dict[str, Sign] = field(default_factory=dict)  # By the first exchange of their session.
    began: dict[str, datetime] = field(default_factory=dict)
    repositories: set[str | None] = field(default_factory=set)
    tokens: int = 0

    def add(self, sign: Sign, session: Session) -> None:
        self.signs.append(sign)
        self.first_signs.setdefault(session.first_exchange, sign)
        self.began[session.first_exchange] = session.began or sign.moment.time
        self.repositories.add(session.repository)
        self.tokens += sign.moment.tokens

    @property
    def sessions(self) -> int:
        return len(self.first_signs)


def sum_up(group: Group, near_misses: list[str]) -> Friction:
    kind = _kind(group.signs)
    wanted = _shared_start([sign.wanted for sign in group.signs if sign.wanted])
    unwanted = commonest(sign.unwanted for sign in group.signs)
    moments = sorted((sign.moment for sign in group.first_signs.values()), key=lambda moment: moment.time)
    return Friction(
        key=group.key,
        kind=kind,
        summary=one_line(_summary(group, kind, wanted, unwanted), _LONGEST_SUMMARY),
        sessions=group.sessions,
        tokens=group.tokens,
        repository=_repository(group, kind),
        wanted=wanted,
        unwanted=unwanted,
        near_misses=near_misses,
        moments=moments[-_MOST_MOMENTS:],
        seen=sorted(group.began.values()),
    )


def commonest(actions: Iterable[Action | None]) -> Action | None:
    counts = Counter(action for action in actions if action)
    return max(counts, key=lambda action: counts[action], default=None)


def _kind(signs: list[Sign]) -> Kind:
    [(kind, _count)] = Counter(sign.kind for sign in signs).most_common(1)
    return kind


def _shared_start(actions: list[Action]) -> Action | None:
    if not actions:
        return None
    words = tuple(actions[0].subject.split())
    for action in actions:
        words = words[: commands.shared_length(words, tuple(action.subject.split()))]
    return Action(actions[0].tool, " ".join(words))


def _repository(group: Group, kind: Kind) -> str | None:
    if kind == Kind.unused_skill or len(group.repositories) > 1:
        return None
    if any(language.is_general(sign.moment.said) for sign in group.signs):
        return None
    return next(iter(group.repositories))


def _summary(group: Group, kind: Kind, wanted: Action | None, unwanted: Action | None) -> str:
    if wanted and kind == Kind.unused_skill:
        return f"The skill `{wanted.subject}` was not used for requests that it fits"
    if wanted and unwanted and kind == Kind.failed_command:
        return f"{_shown(unwanted)} fails, and {_shown(wanted)} then works"
    if wanted and kind == Kind.failed_command:
        return f"A command fails until it is run as {_shown(wanted)}"
    if wanted and unwanted:
        return f"Use {_shown(wanted)}, not {_shown(unwanted)}"
    if wanted:
        return f"Use {_shown(wanted)}"
    if unwanted and kind == Kind.interruption:
        return f"{_shown(unwanted)} was interrupted"
    if unwanted:
        return f"{_shown(unwanted)} was refused"
    return f'"{_most_typical(group.signs).moment.said}"'


def _shown(action: Action) -> str:
    if action.tool == "Bash":
        return f"`{action.subject}`"
    return f"`{action.tool} {action.subject}".strip() + "`"


def _most_typical(signs: list[Sign]) -> Sign:
    counts = Counter(word for sign in signs for word in sign.topic.split())

    def typicality(sign: Sign) -> int:
        """Score how like the others a sentence is.

        A word counts for the sentence if most of the others have it too, and else against it.
        """
        return sum(2 * counts[word] - len(signs) for word in sign.topic.split())

    return max(signs, key=typicality)
