"""Recognising a change that only picks another random seed.

Statistics cannot: a lucky seed that is fixed in the code does beat the others, run after run.
"""

import re

from autoresearchd.git.patch import parse

_NAMES = [
    r"\w*seed(?:_all|_everything|_from_u64)?",
    r"random_state|default_rng|RandomState|PRNGKey|NewSource|NewPCG",
    r"srand(?:om|48)?|mt19937(?:_64)?(?:\s+\w+)?",
    r"(?-i:Random)",  # `random(10)` draws ten numbers.
]
_NAME = "|".join(_NAMES)
_TYPE = r"(?::\s*\w+|\s+u?int\d*)"  # As in `SEED: u64 = 1` and `var seed int64 = 1`.
_ASSIGNED = rf"\b(?:{_NAME})[\"']?(?:{_TYPE}\s*=|\s*(?::=|<-|[=:({{]))\s*"
_FOLLOWED = r"(?:#\s*define\s+\w*seed|--[\w-]*seed)\s+"

_NUMBER = r"(?:0x[\da-f]+|\d[\d_]*)(?:[ui]\d+|usize|[ul]{1,3}|n)?"
_FROM_US = r"int\([\w.]+[(\[][\"']AUTORESEARCH_SEED[\"'][^()]*[)\]]\)"
_TERM = rf"(?:{_FROM_US}|(?:{_NUMBER}|[\w.]*seed)\b)"
_VALUE = rf"{_TERM}(?:\s*[-+*^%]\s*{_TERM})*"
_END = r"(?=\s*(?:[,;)}\\]|$)|\s+--?\w)"

# A seed that is set to a sum or product of numbers and other seeds. The group is all that comes before the value.
_SEEDING = re.compile(rf"(?i)({_ASSIGNED}|{_FOLLOWED}){_VALUE}{_END}")
# `a // b` is a division in Python, so `//` counts only at the start of a line, after a semicolon or before words.
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$|(?:^|(?<=;))\s*//.*|\s//\s*[A-Za-z]+\s+[A-Za-z].*|/\*.*?\*/")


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
