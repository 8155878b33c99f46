"""Gives sentences that are about the same thing the same key."""

from collections import defaultdict, deque

from autoresearchd.config.digests import digest
from autoresearchd.friction.records import Sign

_LEAST_LIKENESS = 0.6
_MOST_COMPARED_FOR_A_WORD = 100

Topic = frozenset[str]


def give_keys(signs: list[Sign]) -> None:
    """Each sign with no key takes that of the earlier one most like it. A key that was given never changes."""
    new = [sign for sign in signs if not sign.key]
    if not new:
        return
    known = _Known()
    for sign in signs:
        if sign.key and sign.topic:
            known.add(sign)
    for sign in sorted(new, key=lambda sign: (sign.moment.time, sign.exchange)):
        sign.key = known.key_for(frozenset(sign.topic.split())) or digest("topic", sign.topic)
        known.add(sign)


class _Known:
    def __init__(self) -> None:
        self._keys: dict[Topic, str] = {}
        self._by_word: dict[str, deque[Topic]] = defaultdict(lambda: deque(maxlen=_MOST_COMPARED_FOR_A_WORD))

    def add(self, sign: Sign) -> None:
        topic = frozenset(sign.topic.split())
        if topic in self._keys:
            return
        self._keys[topic] = sign.key
        for word in topic:
            self._by_word[word].append(topic)

    def key_for(self, topic: Topic) -> str | None:
        if topic in self._keys:
            return self._keys[topic]
        others = {other for word in topic for other in self._by_word[word]}
        ranked = ((_likeness(topic, other), self._keys[other]) for other in others)
        likeness, key = max(ranked, default=(0.0, ""))
        if likeness < _LEAST_LIKENESS:
            return None
        return key


def _likeness(first: Topic, second: Topic) -> float:
    return 2 * len(first & second) / (len(first) + len(second))
