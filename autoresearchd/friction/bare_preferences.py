"""Puts a bare "never npm" with the sessions that show pnpm taking the place of npm."""

from collections.abc import Iterable

from autoresearchd.friction.model import Action
from autoresearchd.friction.records import Sign
from autoresearchd.friction.signs import language

_MOST_TOPIC_WORDS = 4  # A longer sentence only mentions the program.


class Preferences:
    """The programs that the user has asked for, and those that they have had replaced."""

    def __init__(self, signs: Iterable[Sign]) -> None:
        self._wanted: dict[str, tuple[str, str]] = {}  # By its stem, each program and the key of the preference.
        self._unwanted: dict[str, tuple[str, str]] = {}
        for sign in signs:
            if sign.wanted and sign.moment.said:
                _add(self._wanted, sign.wanted, sign.key)
                _add(self._unwanted, sign.unwanted, sign.key)

    def key_for(self, sign: Sign) -> str | None:
        """The key of a preference that this sentence agrees with."""
        stems = sign.topic.split()
        if len(stems) > _MOST_TOPIC_WORDS:
            return None
        said = sign.moment.said
        for stem in stems:
            if stem in self._wanted:
                program, key = self._wanted[stem]
                if not language.rejects(said, program):
                    return key
            if stem in self._unwanted:
                program, key = self._unwanted[stem]
                if language.rejects(said, program):
                    return key
        return None


def _add(programs: dict[str, tuple[str, str]], action: Action | None, key: str) -> None:
    if action is None or action.tool != "Bash" or action.subject == "git":
        return
    stems = language.topic(action.subject)
    if len(stems) == 1:
        programs.setdefault(stems.pop(), (action.subject, key))
