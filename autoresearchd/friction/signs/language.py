"""What can be told of the user's English with no model: which sentences correct or instruct, and what about."""

import re
from functools import lru_cache

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_WORD = re.compile(r"[^\W\d_][\w'+-]*")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
_DOUBLED = re.compile(r"(?<=\w{2})(\w)\1$")
_IDIOM = re.compile(r"\b(?:make sure|go ahead|never ?mind|no (?:problem|worries|thanks|rush))\b")

_CORRECTING = re.compile(
    r"^(?:no|nope|not|wrong|stop|wait|ugh|argh|actually|undo|don'?t|do not|please (?:don'?t|do not|stop))\b|^again[,:]"
    r"|\b(?:i (?:said|told you|asked)|why (?:did|are|do) you|you (?:keep|forgot|didn't|did not|should have|shouldn't)"
    r"|(?:is|that's|it's) (?:wrong|not what)|how many times|instead\b|rather than|we (?:don't |do not |never )?use\b)"
    r"|, not \w"
)
_INSTRUCTING = re.compile(
    r"(?:^|[,;:] |\b(?:and|but|please|also|we|you|i) )(?:always|never|don'?t|do not|avoid|prefer|remember|only use)\b"
    r"(?! (?:know|understand|think|see|get|mind)\b)"
    r"|(?:^|[,;:] |\b(?:and|please|also) )(?:use|keep|follow|stick to|answer|reply|respond|be)\b"
    r"|\b(?:make sure|from now on|every time|you (?:must|should|need to|have to)|(?:repo|project) uses)\b"
)
# After a request, these verbs say how it is to be done. At the start they are the request.
_RIDER = re.compile(r"^(?:(?:please|and|also) )*(?:write|put|run|sign|format|name|no)\b")
_GENERAL = re.compile(r"\b(?:everywhere|globally|(?:every|any|all)(?: of)?(?: my)? (?:project|repo))", re.IGNORECASE)
_NEGATION = r"\b(?:not|never|no|don'?t|stop|avoid|instead of|rather than|why)(?: (?:you|use|using|run|running|ever))* "

# Words that say nothing of a sentence's topic: those of any English, and those of any programming session.
_EMPTY_WORDS = """
a about above actually after again ago ahead all already also always am an and another any anything anyway are argh as
ask at avoid back be because been before being better both but by can can't cannot could did didn't do does doesn't
doing don't done dont each else ever every everything fine first follow for forget forgot from get give go going good
got great had has have he here hey hi how i i'd i'll i'm i've if in instead into is isn't it it's its just keep know
last let let's like look make many may me mean mind more most much must my need never new next no nope not now of off
ok okay on once one only or other our out over please prefer put quite rather really remember right said same say see
she should shouldn't so some something still stop such sure take tell than thank thanks that that's the their them then
there these they thing think this those time to told too try two ugh under undo up us use used user uses using very via
wait want was way we we're well were what when whenever where which while who why will with without won't work would
wrong yeah yes yet you you're your alone bother careful later leave matter moment nevermind sorry until worry
add break broken bug build change check code continue create edit error fail file finish fix function green help issue
pass problem proceed project remove repo repository run show skill start test touch update write
"""


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word.removesuffix("'s"))
    return _DOUBLED.sub(r"\1", stem)


_EMPTY = frozenset(map(_stem, _EMPTY_WORDS.split()))


def sentences(text: str) -> list[str]:
    return [sentence.strip("-* ") for sentence in _SENTENCE_END.split(text) if sentence.strip("-* ")]


def topic(text: str) -> set[str]:
    """The stems of the words that say what the text is about."""
    words = _WORD.findall(_plain(text).replace("[secret]", ""))
    return {_stem(word) for word in words if len(word) > 1} - _EMPTY


def is_correction(sentence: str) -> bool:
    return bool(_CORRECTING.search(_without_idioms(sentence)))


def is_instruction(sentence: str, *, is_first: bool) -> bool:
    """Whether it says how Claude is to work, and not only what to do now."""
    plain = _plain(sentence)
    if _INSTRUCTING.search(plain):
        return True
    return not is_first and bool(_RIDER.match(plain))


def is_general(text: str) -> bool:
    return bool(_GENERAL.search(text))


def names(text: str, word: str) -> bool:
    return _has(text, "", word)


def rejects(text: str, word: str) -> bool:
    return _has(text, _NEGATION, word) and not asks_for(text, word) and not _has(text, r"^no ", word, ",? please")


def asks_for(text: str, word: str) -> bool:
    return _has(text, r"(?<!n't )(?<!dont )(?<!not )(?<!never )(?<!you )\b(?:use|uses|prefer|stick to) ", word)


def _has(text: str, before: str, word: str, after: str = "") -> bool:
    word = word.lower()
    if word not in text.lower():
        return False
    return bool(re.search(rf"{before}(?<![\w-]){re.escape(word)}(?![\w-]){after}", _without_idioms(text)))


def _without_idioms(text: str) -> str:
    return _IDIOM.sub("", _plain(text)).strip()


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("`", "")
