"""Whether two short texts say the same thing, by the words that they share."""

import re

ALIKE = 0.6  # One approach, in other words or with another constant.
SAME = 0.8  # One idea.

_WORD = r"\w+(?:\.\d+)?"  # A number such as 0.5 is one word.
_FILLER = frozenset(
    """a an and are as at be because by could for from if in instead into is it its may might of on or should so than
    that the this to try will with would""".split()
)


def words(text: str) -> frozenset[str]:
    """Give the words that carry a text's meaning."""
    return frozenset(re.findall(_WORD, text.casefold())) - _FILLER


def overlap(one: str, other: str) -> float:
    """Give Jaccard's index: the number of shared words over the number of all words."""
    first = words(one)
    second = words(other)
    if not first or not second:
        return 0.0
    return len(first & second) / len(first | second)
