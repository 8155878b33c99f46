"""Units: converting those that are known, and noticing those that stand apart from their numbers."""

import re
from fractions import Fraction

_SECONDS = {
    "ns nsec nanosecond": Fraction(1, 10**9),
    "us µs μs usec µsec μsec microsecond": Fraction(1, 10**6),
    "ms msec millisecond": Fraction(1, 10**3),
    "s sec second": Fraction(1),
    "min minute": Fraction(60),
    "h hour": Fraction(3600),
}
# Some tools mean 1,000 by "kB" or "MB" and others 1,024. A wrong guess would look like a gain of 2.4%.
_BYTES = {
    "B byte": Fraction(1),
    "KiB": Fraction(2**10),
    "MiB": Fraction(2**20),
    "GiB": Fraction(2**30),
    "TiB": Fraction(2**40),
}
_SIZES = [{name: size for names, size in table.items() for name in names.split()} for table in (_SECONDS, _BYTES)]

_PLAIN = r"[nµμm]s|[nuµμm]secs?|(?:nano|micro|milli)?seconds?|minutes?|[kKMGT]i?B|[kKMGT](?:ops|Hz|elem|req|bps)"
_ALSO_A_WORD = r"us|s|sec|min|h|B"
_MULTIPLE = r"[kKMGT]|thousand|million|billion"
# "Time (ms)", "time_ms" or "time in us", but not "900 ms", which belongs to that number alone.
_IN_HEADING = re.compile(
    rf"(?<![^\W_])(?<![0-9] )(?:{_PLAIN})\b"  # Anywhere.
    rf"|(?:(?<=[(\[])|(?<=\bin ))(?:{_ALSO_A_WORD})\b"  # Only where a unit is expected.
)
# The end of "12 ± 3 ms" or of "1.2 Mops".
_TRAILING = re.compile(rf"(?:\s*(?:±|\+/?-)\s*[0-9.]+)?\s*(?P<unit>{_PLAIN}|{_ALSO_A_WORD}|{_MULTIPLE})\b")


def convert(value: float, unit: str, wanted: str) -> float | None:
    """Express a value in another unit, or return None if that is not known to be possible. "ms/op" keeps its "op"."""
    if unit == wanted:
        return value
    amount, _, per = unit.partition("/")
    wanted_amount, _, wanted_per = wanted.partition("/")
    for sizes in _SIZES:
        if per == wanted_per and amount in sizes and wanted_amount in sizes:
            return float(Fraction(repr(value)) * sizes[amount] / sizes[wanted_amount])
    return None


def in_heading(line: str) -> list[str]:
    """List the units in a line that follow no number, and so may be those of a table's columns."""
    return _IN_HEADING.findall(line)


def trailing(text: str) -> list[str]:
    """List the unit, if any, with which the text after a number begins."""
    match = _TRAILING.match(text)
    return [match["unit"]] if match else []
