"""Comparing the lines that two runs have printed."""

import math
import re
from difflib import SequenceMatcher

_NOTHING = "(nothing)"
_NUMBER = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)")
_FULL_DIGITS = 13  # A float with fewer has been rounded, and its last digit is no noise.
_MOST_DIGITS = 17  # A number with more is no float, but exact.
_NOISE = 1e-13
_NOISE_AROUND_ZERO = 1e-15


def counterparts(reference: list[str], other: list[str]) -> list[str]:
    """For each line of the reference, what the other run has in its place. An extra line joins the one before it."""
    if len(other) == len(reference):
        return other
    found: list[list[str]] = [[] for _ in reference]
    for _, start, end, other_start, other_end in SequenceMatcher(None, reference, other).get_opcodes():
        last = max(end - 1, 0)
        for place, line in enumerate(other[other_start:other_end], start):
            found[min(place, last)].append(line)
    return ["\n".join(lines) if lines else _NOTHING for lines in found]


def are_alike(one: str, other: str) -> bool:
    """Whether two lines are the same, but for the last digits of floats."""
    if one == other:
        return True
    parts = _NUMBER.split(one)  # Text and numbers by turns.
    other_parts = _NUMBER.split(other)
    return parts[::2] == other_parts[::2] and all(map(_are_alike_numbers, parts[1::2], other_parts[1::2]))


def _are_alike_numbers(one: str, other: str) -> bool:
    if one == other:
        return True
    digits = max(_digits(one), _digits(other))
    if not _FULL_DIGITS <= digits <= _MOST_DIGITS:  # So `1` and `1.0` differ.
        return False
    if _is_long_integer(one) or _is_long_integer(other):
        return False
    values = (float(one), float(other))
    return math.isclose(*values, rel_tol=_NOISE, abs_tol=_NOISE_AROUND_ZERO if 0 in values else 0)


def _digits(number: str) -> int:
    mantissa = number.lower().partition("e")[0]
    return len(mantissa.replace(".", "").lstrip("-0"))


def _is_long_integer(number: str) -> bool:
    return number.lstrip("-").isdecimal() and _digits(number) >= _FULL_DIGITS
