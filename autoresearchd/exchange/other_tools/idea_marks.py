"""The ways in which a list of ideas says that one is done, or has failed."""

import re

from autoresearchd.log.words import IdeaStatus

_WORDS = {
    IdeaStatus.REJECTED: (
        r"dead[- ]?ends?|failed|failures|rejected|discarded|abandoned|reverted|ruled out|no gain"
        r"|(?:did|does) ?n['’o]t (?:work|help)|do ?n['’o]t (?:re)?try"
    ),
    IdeaStatus.TRIED: r"tried|done|completed|implemented|applied|kept|wins|worked",
    IdeaStatus.PROPOSED: r"untried|not (?:yet )?tried|to[- ]?(?:try|do)|next|backlog|remaining|promising",
}
_SIGNS = {
    IdeaStatus.REJECTED: r"^[*_]*(?:~~|<s>|<del>|\[[-~]\])|[❌✗✘]",
    IdeaStatus.TRIED: r"^[*_]*\[[xX]\]|[✅✓✔☑]",
}
# What may come before the word in a heading, as in "What's been tried".
_LEAD = r"[\W\d_]*(?:(?:what|s|has|have|been|was|we|that|already|previously|known|things|ideas|approaches)\W+)*"
_BOX_OR_STRIKE = re.compile(r"^\[[-~xX]\]\s*|~~|</?(?:s|del)>")


def of_heading(text: str) -> IdeaStatus | None:
    """Say what a heading tells of the ideas below it, if anything."""
    for status, words in _WORDS.items():
        if re.match(rf"(?i){_LEAD}(?:{words})\b", text):
            return status
    return _by_sign(text)


def is_only_a_heading(item: str) -> bool:
    """Whether an item of a list is no idea, but heads others: `- Dead ends:`."""
    return any(re.fullmatch(rf"(?i){_LEAD}(?:{words})\W*", item) for words in _WORDS.values())


def of_item(text: str) -> IdeaStatus | None:
    """Say how an idea has ended, if it is marked. A word counts only as a tag: `DONE: ...`, or `... (failed)`."""
    if status := _by_sign(text):
        return status
    for status in (IdeaStatus.REJECTED, IdeaStatus.TRIED):
        tag = rf"(?i)(?:^|\s[(\[]|\s[-–—→]+\s)[\[(*]*(?:already )?(?:{_WORDS[status]})\**(?:[:,;.)\]]|\s[-–—]|$)"
        if re.search(tag, text):
            return status
    return None


def without_marks(text: str) -> str:
    return _BOX_OR_STRIKE.sub("", text)


def _by_sign(text: str) -> IdeaStatus | None:
    for status, signs in _SIGNS.items():
        if re.search(signs, text):
            return status
    return None
