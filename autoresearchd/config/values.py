"""Single values of the config, read from the text that was typed.

YAML's own guesses are not used: they would turn the branch `1.10` into a number and the command `true` into a flag.
Each reader raises ValueError with what it expected. The types at the end pair a Python type with its reader.
"""

import math
import os
import re
from enum import StrEnum
from functools import partial
from typing import Annotated, Literal

FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
FEWEST_RUNS = 4

_LARGEST_POSITIVE = 1e6
_LARGEST_WHOLE = 1e9
_LONGEST_NAME_BYTES = 200
_MINUTES_IN_A_DAY = 24 * 60

# These are compiled on first use. `status` loads this module, and seldom needs them.
_NUMBER = r"[+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_DECIMAL_COMMA = r"[+-]?\d+,\d{1,2}"  # Too few digits follow for the comma to group thousands.
_CURRENCY = r"(?i)^\s*(?:us\$|usd|\$)|(?:usd|\$)\s*$"
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))?"
_CLOCK_RANGE = rf"{_CLOCK}\s*(?:-|–|to)\s*{_CLOCK}"
_EXPECTED_RANGE = 'a range on the 24-hour clock, such as "22:00-07:00"'
_VARIABLE = r"\$(?:(?P<bare>\w+)|\{(?P<braced>\w+)\})"
_LEADING_DOT = r"^(?P<negation>!?)\./(?=.)"


def number(text: str) -> float:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(_DECIMAL_COMMA, text):
        text = text.replace(",", ".")
    if "," in text:
        raise ValueError("a number without a comma, which could mean thousands or decimals")
    if not re.fullmatch(_NUMBER, text) or not math.isfinite(float(text)):
        raise ValueError("a number")
    return float(text)


def flag(text: str) -> bool:
    word = text.strip().lower()
    if word not in FLAGS:
        raise ValueError("true or false")
    return FLAGS[word]


def choice(choices: type[StrEnum], text: str) -> StrEnum:
    try:
        return choices(text.strip().lower())
    except ValueError:
        raise ValueError("one of " + ", ".join(choices)) from None


def name(text: str) -> str:
    """Read a project's name, which must also serve as a folder's."""
    text = text.strip()
    is_one_folder = "/" not in text and text not in ("", ".", "..")
    if not is_one_folder or not text.isprintable() or len(text.encode()) > _LONGEST_NAME_BYTES:
        raise ValueError(f"a name of at most {_LONGEST_NAME_BYTES} bytes, with no slash and no control character")
    return text


def _flag_or_auto(text: str) -> bool | str:
    if text.strip().lower() == "auto":
        return "auto"
    try:
        return flag(text)
    except ValueError:
        raise ValueError("true, false or auto") from None


def _flag_or_command(text: str) -> bool | str:
    try:
        return _flag_or_auto(text)
    except ValueError:
        return text


def _positive(text: str) -> float:
    value = number(text)
    if not 0 < value <= _LARGEST_POSITIVE:
        raise ValueError("a number above 0, and at most a million")
    return value


def _whole(text: str, least: int) -> int:
    value = number(text)
    if not value.is_integer() or not least <= value <= _LARGEST_WHOLE:
        raise ValueError(f"a whole number, {least} or more")
    return int(value)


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


def _fraction_or_flag(text: str) -> float | bool:
    if text.strip().lower() in FLAGS:
        return flag(text)
    try:
        return _fraction(text)
    except ValueError as error:
        raise ValueError(f"{error}, or false") from None


def _dollars(text: str) -> float:
    value = number(re.sub(_CURRENCY, "", text))
    if value < 0:
        raise ValueError("an amount of 0 or more")
    return value


def _cap(text: str) -> float:
    value = _dollars(text)
    if value == 0:
        raise ValueError("an amount above 0")
    return value


def _hours(text: str) -> str:
    """Read a range of the day, such as `22 to 7.30`, and write it as `22:00-07:30`."""
    match = re.fullmatch(_CLOCK_RANGE, text.strip())
    if match is None:
        raise ValueError(_EXPECTED_RANGE)
    start = _time_of_day(match[1], match[2])
    end = _time_of_day(match[3], match[4])
    if start == end:
        raise ValueError("a range that ends at another time than it starts; leave the key out for all day")
    return f"{start}-{end}"


def _time_of_day(hour_digits: str, minute_digits: str | None) -> str:
    hour = int(hour_digits)
    minute = int(minute_digits or 0)
    if minute >= 60 or hour * 60 + minute > _MINUTES_IN_A_DAY:
        raise ValueError(_EXPECTED_RANGE)
    return f"{hour % 24:02}:{minute:02}"


def _folder(text: str) -> str:
    return os.path.expanduser(re.sub(_VARIABLE, _value_of_variable, text.strip()))


def _value_of_variable(match: re.Match[str]) -> str:
    """A variable that is not set stays as it was written."""
    variable = match["bare"] or match["braced"]
    return os.environ.get(variable, match[0])


def _inside(text: str) -> str:
    path = os.path.normpath(text.strip())
    first_part = path.split("/")[0]
    if os.path.isabs(path) or first_part in ("..", ".", "~", ".git"):
        raise ValueError("a path inside the project, relative to its folder")
    return path


def _pattern(text: str) -> str:
    from pathspec import GitIgnoreSpec  # Slow to import, and many configs have no pattern.

    text = re.sub(_LEADING_DOT, r"\g<negation>/", text.strip())  # In gitignore syntax, "./src" matches nothing.
    if text.startswith(("~/", "../")):
        raise ValueError("a pattern relative to the project's folder")
    try:
        GitIgnoreSpec.from_lines([text])
    except ValueError:
        raise ValueError("a pattern in gitignore syntax") from None
    if text in (".", "./"):
        return "*"
    return text


def _regex(text: str) -> str:
    try:
        groups = re.compile(text).groups
    except re.error as error:
        raise ValueError(f"a regular expression ({error})") from None
    if groups != 1:
        raise ValueError("a regular expression with exactly one group, around the value")
    return text


Number = Annotated[float, number]
Positive = Annotated[float, _positive]
Count = Annotated[int, partial(_whole, least=1)]
Times = Annotated[int, partial(_whole, least=0)]
Runs = Annotated[int, partial(_whole, least=FEWEST_RUNS)]
Flag = Annotated[bool, flag]
FlagOrAuto = Annotated[bool | Literal["auto"], _flag_or_auto]
FlagOrCommand = Annotated[bool | str, _flag_or_command]
Percent = Annotated[float, _percent]
Fraction = Annotated[float, _fraction]
FractionOrFlag = Annotated[float | bool, _fraction_or_flag]
Dollars = Annotated[float, _dollars]
Cap = Annotated[float, _cap]
Hours = Annotated[str, _hours]
Folder = Annotated[str, _folder]
Inside = Annotated[str, _inside]
Pattern = Annotated[str, _pattern]
Regex = Annotated[str, _regex]
Name = Annotated[str, name]
