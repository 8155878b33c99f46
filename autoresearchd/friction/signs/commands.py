"""Reduces a shell command to its first words, and tells when one command stands in for another."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from autoresearchd.base import shell

Words = tuple[str, ...]

_MOST_WORDS = 6
_ALIKE = 0.7

_PLAIN_WORD = re.compile(r"[\w@%+=:,./~\[\]-]{1,60}")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_PREPARING = frozenset("cd pushd export source . set".split())
_LOOKING = frozenset(
    "ls cat head tail grep rg find which type command echo printf pwd wc sed awk tree file stat test [ true sleep "
    "diff env mkdir".split()
)
_LOOKING_WITH_GIT = frozenset("status diff log show branch grep blame rev-parse ls-files".split())


@lru_cache(maxsize=256)
def first_words(command: str) -> Words:
    """The start of the first command that does something. It ends before a quote, a pipe or an address."""
    for step in shell.steps(command):
        words = step.split()
        if words and words[0] not in _PREPARING:
            return _plain_start(words)
    return ()


def only_looks(words: Words) -> bool:
    """Whether it is one of the commands by which Claude finds its way, and which often fail harmlessly."""
    if not words or words[0] in _LOOKING or words[-1] in ("--version", "--help"):
        return True
    return words[0] == "git" and not _LOOKING_WITH_GIT.isdisjoint(words[1:2])


def name(words: Words) -> Words:
    """The program, with its subcommand if it has one."""
    length = 1
    if words[1:2] == ("run",):
        length = 2
    if len(words) > length and _SUBCOMMAND.fullmatch(words[length]):
        length += 1
    return words[:length]


def does_the_same(first: Words, second: Words) -> bool:
    """Whether the second is the first with another program, or inside a wrapper such as `uv run`."""
    if first[0] == second[0]:
        return False
    if first[0] in second or SequenceMatcher(None, first[0], second[0]).ratio() >= _ALIKE:
        return True
    if len(first) > 1 and first[1:] == second[-len(first) + 1 :]:
        return len(first) == len(second) or bool(_SUBCOMMAND.fullmatch(first[1]))
    return len(name(first)) > 1 and name(first)[1:] == name(second)[1:]


def shared_length(first: Words, second: Words) -> int:
    """How many words both start with."""
    length = 0
    for ours, theirs in zip(first, second, strict=False):
        if ours != theirs:
            break
        length += 1
    return length


def _plain_start(words: list[str]) -> Words:
    kept = []
    for word in words[:_MOST_WORDS]:
        if "://" in word or not _PLAIN_WORD.fullmatch(word):
            break
        kept.append(word)
    return tuple(kept)
