"""Finds where the user asked for one program in place of another, in whatever words."""

import re
from dataclasses import dataclass

from autoresearchd.friction.signs import commands, language
from autoresearchd.friction.signs.commands import Words
from autoresearchd.friction.transcript.exchanges import Call, Exchange

_CALLS_SEARCHED = 8
_ASKED_FOR = re.compile(r"\b(?:use|uses|prefer) `?([a-z][\w.-]*\w)", re.IGNORECASE)


@dataclass(frozen=True)
class Preference:
    wanted: str
    did: Call | None
    then: Call | None


def find(before: Exchange | None, exchange: Exchange, *, is_correcting: bool) -> Preference | None:
    earlier = []
    if before:
        earlier = _commands(list(reversed(before.calls)))
    following = _commands(list(exchange.calls))
    for call, words in following:
        if did := _replaced(exchange.words, words, earlier, is_correcting=is_correcting):
            return Preference(words[0], did, call)
    for call, words in following:
        if words[0] != "git" and language.asks_for(exchange.words, words[0]):
            return Preference(words[0], None, call)
    return _from_words_alone(exchange.words, earlier)


def _commands(calls: list[Call]) -> list[tuple[Call, Words]]:
    found = []
    for call in calls[:_CALLS_SEARCHED]:
        words = commands.first_words(call.subject)
        if call.tool == "Bash" and words:
            found.append((call, words))
    return found


def _replaced(said: str, new: Words, earlier: list[tuple[Call, Words]], *, is_correcting: bool) -> Call | None:
    """The earlier call that the user had Claude do again as `new`."""
    if language.rejects(said.lower().removeprefix("no "), new[0]):  # Here "no pnpm" only lacks a comma.
        return None
    is_named = language.names(said, new[0])
    is_asked_for = language.asks_for(said, new[0])
    for call, old in earlier:
        if old[0] == new[0]:
            continue
        is_rejected = language.rejects(said, old[0])
        if is_named and is_rejected:
            return call
        if commands.only_looks(old) or commands.only_looks(new):
            continue
        if is_correcting and is_asked_for:
            return call
        is_about_them = is_named or is_rejected or (is_correcting and language.names(said, old[0]))
        is_terse = len(language.topic(said)) <= 2 and old[1:] == new[1:]
        if is_about_them and (is_correcting or is_terse) and commands.does_the_same(old, new):
            return call
    return None


def _from_words_alone(said: str, earlier: list[tuple[Call, Words]]) -> Preference | None:
    """For "use pnpm, not npm", where Claude ran npm and then nothing."""
    rejected = next((call for call, words in earlier if language.rejects(said, words[0])), None)
    if rejected is None:
        return None
    for word in _ASKED_FOR.findall(said):
        if language.topic(word) and language.asks_for(said, word):
            return Preference(word.lower(), rejected, None)
    return None
