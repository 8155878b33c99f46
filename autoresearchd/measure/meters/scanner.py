"""Reading a number from a command's output: rightly, or not at all."""

import math
import re
from dataclasses import dataclass

from autoresearchd.base.text import one_line, uncoloured

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_VALUE = re.compile(rf"({_DECIMAL})\s*(%|[A-Za-zµμ]+(?:/[A-Za-zµμ]+)?)?")
_PART_OF_NUMBER = re.compile(r"[eEkKMG]|[xX][A-Fa-f]+|thousand|million|billion")  # Not units: 1.5k, 0xff.
_NEXT_FIELD = re.compile(r"(?:[,;|]?\s+|\s+\|\s+)(?=[^\W\d][\w./-]*\s*[=:])|\s+[(\[#]")
_NUMBER_BEFORE = re.compile(r"(?:[0-9.]|[0-9][,_'’]|[0-9][eE][+-]?|(?<!\w)[-−]|[1-9][0-9]*(?::|(?:h|m|min) ?))$")
_NUMBER_AFTER = re.compile(r"[0-9]|(?:[.,_'’:\xa0\u202f]|[eE][+-]?|(?:h|m|min) ?)[0-9]")
_UNIT_AFTER = re.compile(r"[A-Za-zµμ%]+|\s(?:[nuµμm]?s|[kKMGT]?i?B|\w*(?:sec|second|byte)s?|min(?:ute)?s?|h|hours?)\b")
# What a line may hold before the metric's name: bytes that are not text, and space.
_START = r"^[\s\x00-\x1f\ufeff\ufffd]*"
_UNREADABLE = "\ufffd\x00 \t"


class MetricError(Exception):
    """The output holds no reading that can be trusted."""


@dataclass(frozen=True)
class Reading:
    value: float
    unit: str = ""


class Scanner:
    """Finds one metric in output that arrives line by line, in bounded memory."""

    def __init__(self, name: str, pattern: str | None = None) -> None:
        self._name = name
        self._pattern = re.compile(pattern) if pattern else None
        escaped = re.escape(name)
        self._line = re.compile(rf"(?:{_START}|\ufffd|METRIC\s+(?:\S+=\S+\s+)*){escaped}\s*[=:]")
        self._field = re.compile(rf"(?<![\w./-]){escaped}\s*[=:](?=(.*))")
        self._found: dict[Reading, str] = {}
        self._error = ""

    def feed(self, line: str) -> None:
        if self._error or not (self._pattern or self._name[:1] in line):
            return
        line = uncoloured(line)
        try:
            for reading in self._readings(line):
                self._found.setdefault(reading, line)
        except MetricError as error:
            self._error = f"cannot read {self._name} from {one_line(line, 120)!r}: {error}"
        if len(self._found) > 1:
            first, second = (one_line(each, 80) for each in list(self._found.values())[:2])
            self._error = f"{self._name} was printed with two values, {first!r} and {second!r}; print it once"

    @property
    def has_seen(self) -> bool:
        return bool(self._found or self._error)

    def result(self) -> Reading:
        if self._error:
            raise MetricError(self._error)
        if not self._found:
            wanted = f"matches {self._pattern.pattern}" if self._pattern else f"reads `METRIC {self._name}=<number>`"
            raise MetricError(f"no line of the output {wanted}")
        return next(iter(self._found))

    def _readings(self, line: str) -> list[Reading]:
        if self._pattern:
            return [_captured(match) for match in self._pattern.finditer(line) if match[1] is not None]
        values = [field[1] for field in self._field.finditer(line)] if self._line.search(line) else []
        return [_parse(_NEXT_FIELD.split(value.strip(_UNREADABLE), maxsplit=1)[0]) for value in values]


def check_bounds(value: float, bounds: list[float] | None) -> None:
    if bounds and not bounds[0] <= value <= bounds[1]:
        raise MetricError(f"the reading {value:g} lies outside metric.bounds [{bounds[0]:g}, {bounds[1]:g}]")


def _captured(match: re.Match[str]) -> Reading:
    """A pattern's group, unless the number goes on beyond it."""
    before, after = match.string[: match.start(1)], match.string[match.end(1) :]
    if _NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after):
        raise MetricError(f"the pattern's group takes only part of the number, {match[1]!r}")
    unit = _UNIT_AFTER.match(after)
    reading = _parse(match[1])
    return Reading(reading.value, reading.unit or _singular(unit[0].strip() if unit else ""))


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 3 and unit.isalpha() else unit


def _parse(text: str) -> Reading:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    match = _VALUE.fullmatch(text)
    if not match or _PART_OF_NUMBER.fullmatch(match[2] or ""):
        comma = "a comma could mean thousands or decimals" if re.search(r"[0-9],[0-9]", text) else ""
        raise MetricError(f"{comma or 'it is not a finite decimal number'}; print it like 1234.5")
    value = float(match[1])
    if not math.isfinite(value) or (value == 0 and re.search("[1-9]", match[1].lower().split("e")[0])):
        raise MetricError("the number is too large or too small to hold")
    return Reading(value, _singular(match[2] or ""))
