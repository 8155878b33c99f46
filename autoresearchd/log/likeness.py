"""Whether two short texts say the same thing, by the words that they share."""

import re

ALIKE = 0.6  # One approach, in other words or with another constant.
SAME = 0.8  # One idea.

_FILLER = frozenset(
    """a an and are as at be because by could for from if in instead into is it its may might of on or should so than
    that the this to try will with would""".split()
)


def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+(?:\.\d+)?", text.casefold())) - _FILLER


def overlap(one: str, other: str) -> float:
    """Jaccard's index: the shared words over all words."""
    first, second = words(one), words(other)
    return len(first & second) / len(first | second) if first and second else 0.0
