"""Reads a number from a command's output: rightly, or not at all."""

import math
import re
from dataclasses import dataclass, field

from autoresearchd.base.text import one_line, uncoloured
from autoresearchd.measure import units

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_UNIT = r"%|[A-Za-zµμ]+(?:/[A-Za-zµμ]+)?"
# "41.2", "-1.5e-3 s" or "900 ops/s"
_VALUE = re.compile(rf"(?P<number>{_DECIMAL})\s*(?P<unit>{_UNIT})?")
# What looks like a unit but is part of the number: the ends of "1e", "1.5k", "0xff" and "2 million".
_FALSE_UNIT = re.compile(r"[eEkKMG]|[xX][A-Fa-f]+|thousand|million|billion")
# "1,234,567" or "1,234.5". In "1,234" the comma could be a decimal one.
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3}){2,}|,[0-9]{3}(?=\.[0-9]))(?![0-9,])")
_COMMA_BETWEEN_DIGITS = re.compile(r"[0-9],[0-9]")
_LONGEST_ABBREVIATION = 3  # A longer unit is a word, whose final "s" is a plural. That of "ms" is not.

# What may stand before the metric's name at the start of a line: bytes that are not text, and space.
_LINE_START = r"^[\s\x00-\x1f\ufeff\ufffd]*"
# "METRIC rss=9 ", which may stand anywhere in a line.
_METRIC_PREFIX = r"METRIC\s+(?:\S+=\S+\s+)*"
_AROUND_VALUE = "\ufffd\x00 \t"
# What ends a value: the next field, as in "3, n=5" and "3 | n: 5", or a remark, as in "3 (was 9)".
_END_OF_VALUE = re.compile(r"(?:[,;|]?\s+|\s+\|\s+)(?=[^\W\d][\w./-]*\s*[=:])|\s+[(\[#]")

# Text before a pattern's group that belongs to the same number.
_NUMBER_BEFORE = re.compile(
    r"(?:[0-9.]"  # "12."
    r"|[0-9][,_'’]"  # "1,"
    r"|[0-9][eE][+-]?"  # "1e-"
    r"|(?<!\w)[-−]"  # A sign, but not a hyphen after a word.
    r"|[1-9][0-9]*(?::|(?:h|m|min) ?))$"  # "1:" or "1m ", but not the "0m" that `time` prints.
)
# Text after the group that belongs to the same number: "0", ",234", ":30", "e9" or "m 2".
_NUMBER_AFTER = re.compile(r"[0-9]|(?:[.,_'’:\xa0\u202f]|[eE][+-]?|(?:h|m|min) ?)[0-9]")
# After a space, a word may be anything, so only units of time and size count.
_KNOWN_UNIT = r"[nuµμm]?s|[kKMGT]?i?B|\w*(?:sec|second|byte)s?|min(?:ute)?s?|h|hours?"
# "ms", "%" or " seconds"
_UNIT_AFTER = re.compile(rf"[A-Za-zµμ%]+|\s(?:{_KNOWN_UNIT})\b")


class MetricError(Exception):
    """The output holds no reading that can be trusted."""


@dataclass(frozen=True)
class Reading:
    value: float
    unit: str = ""
    heading: str = field(default="", compare=False)  # If it has no unit: those that stand near it, as above a table.


class Scanner:
    """Finds one metric in output that arrives line by line, in bounded memory.

    It looks for the first group of `pattern` or, without one, for a line such as `METRIC name=41.2` or `name: 41.2`.
    """

    def __init__(self, name: str, pattern: str | None = None) -> None:
        self._name = name
        self._pattern = re.compile(pattern) if pattern else None
        label = rf"{re.escape(name)}\s*[=:]"
        self._metric_line = re.compile(rf"(?:{_LINE_START}|\ufffd|{_METRIC_PREFIX}){label}")
        # The rest of the line is only looked at, so that a second value in it is found too.
        self._field = re.compile(rf"(?<![\w./-]){label}(?=(?P<rest>.*))")
        self._first_lines: dict[Reading, str] = {}  # The line on which each reading was first seen.
        self._heading: list[str] = []  # The units in the last line that had any.
        self._error = ""

    def feed(self, line: str) -> None:
        if self._error or not self._may_hold_metric(line):
            return
        line = uncoloured(line)
        try:
            readings = self._readings(line)
        except MetricError as error:
            self._error = f"cannot read {self._name} from {one_line(line, 120)!r}: {error}"
            return
        for reading in readings:
            self._first_lines.setdefault(reading, line)
        if len(self._first_lines) > 1:
            self._error = self._describe_two_values()

    @property
    def has_seen(self) -> bool:
        """Whether the metric was printed at all, readably or not."""
        return bool(self._first_lines or self._error)

    def result(self) -> Reading:
        """Returns the one reading, or raises a `MetricError` that says why there is none."""
        if self._error:
            raise MetricError(self._error)
        if self._first_lines:
            [reading] = self._first_lines
            return reading
        if self._pattern:
            raise MetricError(f"no line of the output matches {self._pattern.pattern}")
        raise MetricError(f"no line of the output reads `METRIC {self._name}=<number>`")

    def _may_hold_metric(self, line: str) -> bool:
        """Skips most lines cheaply. Only the name's first letter is sought, as colours may break up the rest."""
        return self._pattern is not None or self._name[:1] in line

    def _readings(self, line: str) -> list[Reading]:
        if self._pattern:
            self._heading = units.in_heading(line) or self._heading
            matches = [match for match in self._pattern.finditer(line) if match[1] is not None]
            return [_read_group(match, self._heading) for match in matches]
        if not self._metric_line.search(line):
            return []
        return [_read_field(match["rest"]) for match in self._field.finditer(line)]

    def _describe_two_values(self) -> str:
        lines = [one_line(line, 80) for line in self._first_lines.values()]
        return f"{self._name} was printed with two values, {lines[0]!r} and {lines[1]!r}; print it once"


def check_bounds(value: float, bounds: list[float] | None) -> None:
    if not bounds:
        return
    low, high = bounds
    if not low <= value <= high:
        raise MetricError(f"the reading {value:g} lies outside metric.bounds [{low:g}, {high:g}]")


def _read_field(rest_of_line: str) -> Reading:
    text = rest_of_line.strip(_AROUND_VALUE)
    value = _END_OF_VALUE.split(text, maxsplit=1)[0]
    return _parse(value)


def _read_group(match: re.Match[str], heading: list[str]) -> Reading:
    """Reads a pattern's group and the unit after it. The group is refused if the number goes on beyond it."""
    before = match.string[: match.start(1)]
    after = match.string[match.end(1) :]
    if _NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after):
        raise MetricError(f"the pattern's group takes only part of the number, {match[1]!r}")
    reading = _parse(match[1])
    if reading.unit:
        return reading
    if unit := _UNIT_AFTER.match(after):
        return Reading(reading.value, _singular(unit[0].strip()))
    nearby = [*heading, *units.trailing(after)]
    return Reading(reading.value, heading=", ".join(map(_singular, nearby)))


def _parse(text: str) -> Reading:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if _GROUPED.match(text):
        text = text.replace(",", "")
    match = _VALUE.fullmatch(text)
    if not match or _FALSE_UNIT.fullmatch(match["unit"] or ""):
        raise MetricError(f"{_why_unreadable(text)}; print it like 1234.5")
    value = float(match["number"])
    underflowed = value == 0 and not _is_written_as_zero(match["number"])
    if underflowed or not math.isfinite(value):
        raise MetricError("the number is too large or too small to hold")
    return Reading(value, _singular(match["unit"] or ""))


def _why_unreadable(text: str) -> str:
    if _COMMA_BETWEEN_DIGITS.search(text):
        return "a comma could mean thousands or decimals"
    return "it is not a finite decimal number"


def _is_written_as_zero(number: str) -> bool:
    mantissa = number.lower().partition("e")[0]
    return not re.search("[1-9]", mantissa)


def _singular(unit: str) -> str:
    """Drops a plural, so that "1 second" and "2 seconds" have one unit."""
    if len(unit) > _LONGEST_ABBREVIATION and unit.isalpha():
        return unit.removesuffix("s")
    return unit
