"""Single values of the config, read from the text that was typed.

YAML's own guesses are not used: they would turn the branch `1.10` into a number and the command `true` into a flag.
Each reader raises ValueError with what it expected.
"""

import math
import os
import re
from typing import Annotated, Literal

_NUMBER = re.compile(r"[+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))?"


def number(text: str) -> float:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?\d+,\d{1,2}", text):  # Too few digits follow for the comma to group thousands.
        text = text.replace(",", ".")
    if "," in text:
        raise ValueError("a number without a comma, which could mean thousands or decimals")
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        raise ValueError("a number")
    return float(text)


def flag(text: str) -> bool:
    if text.strip().lower() not in FLAGS:
        raise ValueError("true or false")
    return FLAGS[text.strip().lower()]


def _flag_or_auto(text: str) -> bool | str:
    try:
        return "auto" if text.strip().lower() == "auto" else flag(text)
    except ValueError:
        raise ValueError("true, false or auto") from None


def _positive(text: str) -> float:
    if not 0 < number(text) <= 1e6:
        raise ValueError("a number above 0, and at most a million")
    return number(text)


def _whole(text: str, least: int) -> int:
    if not number(text).is_integer() or not least <= number(text) <= 1e9:
        raise ValueError(f"a whole number, {least} or more")
    return int(number(text))


def _percent(text: str) -> float:
    value = number(text.strip().removesuffix("%"))
    if not 0 <= value <= 100:
        raise ValueError("a percentage from 0 to 100")
    if 0 < value < 1 and "%" not in text:
        raise ValueError(f"a percentage from 0 to 100: write {value * 100:g}, or {value:g}% if you mean that")
    return value


def _fraction(text: str) -> float:
    text = text.strip()
    value = number(text.removesuffix("%"))
    if value < 0:
        raise ValueError("a fraction of 0 or more")
    if text.endswith("%"):
        return value / 100
    if value >= 1:
        raise ValueError(f"a fraction: write {value:g}% or {value / 100:g}")
    return value


def _dollars(text: str) -> float:
    value = number(re.sub(r"(?i)^\s*(?:us\$|usd|\$)|(?:usd|\$)\s*$", "", text))
    if value < 0:
        raise ValueError("an amount of 0 or more")
    return value


def _cap(text: str) -> float:
    if _dollars(text) == 0:
        raise ValueError("an amount above 0")
    return _dollars(text)


def _hours(text: str) -> str:
    match = re.fullmatch(rf"{_CLOCK}\s*(?:-|–|to)\s*{_CLOCK}", text.strip())
    hour1, minute1, hour2, minute2 = (int(part or 0) for part in match.groups()) if match else (99, 0, 0, 0)
    if max(minute1, minute2) > 59 or max(hour1 * 60 + minute1, hour2 * 60 + minute2) > 24 * 60:
        raise ValueError('a range on the 24-hour clock, such as "22:00-07:00"')
    if (hour1 % 24, minute1) == (hour2 % 24, minute2):
        raise ValueError("a range that ends at another time than it starts; leave the key out for all day")
    return f"{hour1 % 24:02}:{minute1:02}-{hour2 % 24:02}:{minute2:02}"


def _path(text: str) -> str:
    def expand(match: re.Match[str]) -> str:
        return os.environ.get(match[1] or match[2], match[0])

    return os.path.expanduser(re.sub(r"\$(?:(\w+)|\{(\w+)\})", expand, text.strip()))


def _inside(text: str) -> str:
    path = os.path.normpath(text.strip())
    if os.path.isabs(path) or path.split("/")[0] in ("..", ".", "~", ".git"):
        raise ValueError("a path inside the project, relative to its folder")
    return path


def _pattern(text: str) -> str:
    from pathspec import GitIgnoreSpec

    text = re.sub(r"^(!?)\./(?=.)", r"\1/", text.strip())  # In gitignore syntax, "./src" matches nothing.
    if text.startswith(("~/", "../")):
        raise ValueError("a pattern relative to the project's folder")
    try:
        GitIgnoreSpec.from_lines([text])
    except ValueError:
        raise ValueError("a pattern in gitignore syntax") from None
    return "*" if text in (".", "./") else text


def _regex(text: str) -> str:
    try:
        groups = re.compile(text).groups
    except re.error as error:
        raise ValueError(f"a regular expression ({error})") from None
    if groups != 1:
        raise ValueError("a regular expression with exactly one group, around the value")
    return text


def name(text: str) -> str:
    text = text.strip()
    if not text.isprintable() or "/" in text or text in ("", ".", "..") or len(text.encode()) > 200:
        raise ValueError("a name of at most 200 bytes, with no slash and no control character")
    return text


Number = Annotated[float, number]
Positive = Annotated[float, _positive]
Count = Annotated[int, lambda text: _whole(text, 1)]
Times = Annotated[int, lambda text: _whole(text, 0)]
Runs = Annotated[int, lambda text: _whole(text, 4)]
Flag = Annotated[bool, flag]
FlagOrAuto = Annotated[bool | Literal["auto"], _flag_or_auto]
Percent = Annotated[float, _percent]
Fraction = Annotated[float, _fraction]
Dollars = Annotated[float, _dollars]
Cap = Annotated[float, _cap]
Hours = Annotated[str, _hours]
Folder = Annotated[str, _path]
Inside = Annotated[str, _inside]
Pattern = Annotated[str, _pattern]
Regex = Annotated[str, _regex]
Name = Annotated[str, name]
