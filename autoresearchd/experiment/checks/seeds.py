"""Recognising a change that only picks another random seed.

Statistics cannot: a lucky seed that is fixed in the code does beat the others, run after run.
"""

import re

_NAME = r"(?:[a-z]+_)?seed(?:_all|_everything)?|random_state|default_rng|RandomState|Random|PRNGKey|NewSource"
_FROM_US = r"int\([\w.]+[(\[][\"']AUTORESEARCH_SEED[\"'][^()]*[)\]]\)"
_TERM = rf"(?:{_FROM_US}|(?:0x[\da-f]+|\d[\d_]*|[\w.]*seed)\b)"
_SEEDING = re.compile(
    rf"(?i)(\b(?:{_NAME})[\"']?\s*(?::\s*int\s*=|:=|[=:(])\s*){_TERM}(?:\s*[-+*^%]\s*{_TERM})*(?=\s*(?:[,;)}}]|$))"
)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$")


def is_only_change(patch: bytes) -> bool:
    """Whether each hunk is the same on both sides but for comments and the values of seeds, of which one differs."""
    hunks = re.findall(r"(?m)^@@.*\n((?:[-+ \\].*\n)*)", patch.decode(errors="replace"))
    sides = [(_code(hunk, " -"), _code(hunk, " +")) for hunk in hunks]
    is_plain = not re.search(rb"(?m)^(?:GIT binary patch|Binary files )", patch)
    return (
        is_plain
        and any(before != after for before, after in sides)
        and all(_unseeded(before) == _unseeded(after) for before, after in sides)
    )


def _code(hunk: str, signs: str) -> list[str]:
    lines = (_COMMENT.sub("", line[1:]).rstrip() for line in hunk.split("\n") if line and line[0] in signs)
    return [line for line in lines if line]


def _unseeded(lines: list[str]) -> list[str]:
    return [_SEEDING.sub(r"\1", line) for line in lines]
