"""Recognising a change that only picks another random seed.

Statistics cannot: a lucky seed that is fixed in the code does beat the others, run after run.
"""

import re

from autoresearchd.git.patch import parse

_NAME = r"(?:[a-z]+_)?seed(?:_all|_everything)?|random_state|default_rng|RandomState|Random|PRNGKey|NewSource"
_FROM_US = r"int\([\w.]+[(\[][\"']AUTORESEARCH_SEED[\"'][^()]*[)\]]\)"
_TERM = rf"(?:{_FROM_US}|(?:0x[\da-f]+|\d[\d_]*|[\w.]*seed)\b)"
# A seed that is set to a sum or product of numbers and other seeds. The group is all that comes before the value.
_SEEDING = re.compile(
    rf"(?i)(\b(?:{_NAME})[\"']?\s*(?::\s*int\s*=|:=|[=:(])\s*){_TERM}(?:\s*[-+*^%]\s*{_TERM})*(?=\s*(?:[,;)}}]|$))"
)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$")


def is_only_change(patch: bytes) -> bool:
    """Whether the patch changes the value of a seed, and apart from comments nothing else."""
    files = parse(patch)
    if any(file.is_binary for file in files):
        return False
    hunks = [hunk for file in files for hunk in file.hunks]
    changed = [hunk for hunk in hunks if _code(hunk.before) != _code(hunk.after)]
    if not changed:
        return False
    return all(_code_without_seeds(hunk.before) == _code_without_seeds(hunk.after) for hunk in changed)


def _code(lines: list[str]) -> list[str]:
    """Drop comments and blank lines."""
    stripped = [_COMMENT.sub("", line).rstrip() for line in lines]
    return [line for line in stripped if line]


def _code_without_seeds(lines: list[str]) -> list[str]:
    return [_SEEDING.sub(r"\1", line) for line in _code(lines)]
