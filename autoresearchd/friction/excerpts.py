"""Makes short excerpts with no secrets in them. Whatever text is kept of a transcript passes through here."""

import os
import re
from collections.abc import Callable
from functools import cache, lru_cache

from autoresearchd.base import environment
from autoresearchd.base.text import one_line

HIDDEN = "[secret]"

_LONGEST_EXCERPT = 240
_MOST_BITS_A_LETTER = 4.0  # Above this, a run of letters is no name that a person chose.

# detect-secrets is made for source files. These are the ways in which people put secrets into prose and commands.
_SECRET_NAME = r"(?:password|passwd|passphrase|pwd|secret|token|credentials?|(?:api|access|private)[ _-]?key|_key)"
_VALUE = r"""("[^"]*"|'[^']*'|\S+)"""
_A_FEW_WORDS_ON = r"\b[^\n.,;]{0,40}?(?:\b(?:is|was)\b:?|[*_`]:)"  # As in "the password for staging was".
_NAMED_VALUES = [
    re.compile(rf"""({_SECRET_NAME}["']?(?:\s*[=:]\s*|\s+is:?\s+)){_VALUE}""", re.IGNORECASE),
    re.compile(rf"(--[\w-]*{_SECRET_NAME}\s+|\bbearer\s+|authorization:\s*basic\s+){_VALUE}", re.IGNORECASE),
    re.compile(rf"({_SECRET_NAME}\s+)(?=\S*\d)(\S{{6,}})", re.IGNORECASE),
    re.compile(rf"({_SECRET_NAME}{_A_FEW_WORDS_ON}\s+)(?=\S*\d)(\S{{6,}})", re.IGNORECASE),
    re.compile(rf"(\b\w*(?:PASS|PW|AUTH)\w*=|://[^/\s:]*:(?=[^@\s]+@)|\bredis-cli\b[^\n]{{0,80}}?\s-a\s+){_VALUE}"),
    re.compile(r"((?:\s-u|--user)\s*[^\s:]+:|\b(?:mysql\w*|sshpass|login)\b[^\n]{0,80}?\s-p\s?)(\S+)"),
]
_PREFIXED_KEY = re.compile(r"\bsk-[\w-]{12,}")
_PRIVATE_KEY = re.compile(r"-*BEGIN [A-Z0-9 ]*PRIVATE KEY.*", re.DOTALL)
_LONG_RUN = re.compile(r"[\w+/=-]{20,}")
_MIXED_PART = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_REST_OF_WORD = re.compile(r"\S*")


class Scrubber:
    def __init__(self) -> None:
        keys = map(os.fsdecode, environment.key_values(os.environ))
        self._keys = sorted(keys, key=len, reverse=True)

    def scrub(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, HIDDEN)
        return _without_secrets(text)

    def excerpt(self, text: str) -> str:
        return shortened(self.scrub(text))


def shortened(scrubbed: str) -> str:
    return one_line(scrubbed, _LONGEST_EXCERPT)


@lru_cache(maxsize=1024)
def _without_secrets(text: str) -> str:
    if not text:
        return text
    text = _PRIVATE_KEY.sub(HIDDEN, text)
    for pattern in _known_formats():
        if pattern.search(text):
            text = _hide_matches(pattern, text)
    for pattern in _NAMED_VALUES:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return _LONG_RUN.sub(_hidden_if_random, text)


def _hide_matches(pattern: re.Pattern[str], text: str) -> str:
    """Hide each match to the end of its word, as some patterns match only the start of a secret."""
    for match in reversed(list(pattern.finditer(text))):
        rest = _REST_OF_WORD.sub("", text[match.end() :], count=1)
        text = text[: match.start()] + HIDDEN + rest
    return text


def _hidden_if_random(match: re.Match[str]) -> str:
    run = match[0]
    if _MIXED_PART.search(run) or _UUID.search(run):
        return HIDDEN
    capitals = sum(letter.isupper() for letter in run)
    is_mixed_case = len(run) / 4 < capitals < len(run) * 3 / 4
    if is_mixed_case and _entropy()(run) > _MOST_BITS_A_LETTER:
        return HIDDEN
    return run


@cache
def _known_formats() -> list[re.Pattern[str]]:
    """The patterns of detect-secrets. Its scanner is not used, as that may ask a key's service whether it works."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    patterns = [_PREFIXED_KEY]
    detectors: dict[str, type] = get_mapping_from_secret_type_to_class()
    for detector in detectors.values():
        patterns += getattr(detector, "denylist", ())
    return patterns


@cache
def _entropy() -> Callable[[str], float]:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    return Base64HighEntropyString().calculate_shannon_entropy
