"""Choosing a sweep's next move: one parameter, one step, to a setting that has not been measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from autoresearchd.config.digests import digest
from autoresearchd.config.schema import Parameter
from autoresearchd.modes.sweep.setting import Setting

_LARGEST_EXPONENT = 1000


@dataclass(frozen=True)
class Move:
    parameter: Parameter
    old: str
    new: str
    before: str  # The fingerprint of all the parameters' values.
    after: str


def next_move(settings: list[Setting], tried: Mapping[str, bool]) -> Move | None:
    """`tried` has the fingerprints that have been measured, each with whether the sweep has stood on it."""
    parameters = [setting.parameter for setting in settings]
    values = [setting.value for setting in settings]
    if not tried.get(_fingerprint(parameters, values)):
        tried = {}  # The user has set a value by hand, so the search begins afresh.

    begun = []
    untouched = []
    for index in range(len(parameters)):
        moves = _moves(parameters, values, index)
        untried = [move for move in moves if move.after not in tried]
        if len(untried) < len(moves):
            begun += untried
        else:
            untouched += untried
    # A parameter that has been moved is followed to its end before the next is taken up.
    possible = begun + untouched
    if not possible:
        return None
    return possible[0]


def _moves(parameters: list[Parameter], values: list[str], index: int) -> list[Move]:
    """The steps that one parameter can take."""
    before = _fingerprint(parameters, values)
    moves = []
    for new in _neighbours(values[index], parameters[index].values):
        changed = list(values)
        changed[index] = new
        moves.append(Move(parameters[index], values[index], new, before, _fingerprint(parameters, changed)))
    return moves


def _neighbours(current: str, values: list[str]) -> list[str]:
    """Of numbers, the next above and the next below. Of anything else, all the others."""
    others = [value for value in values if _canonical(value) != _canonical(current)]
    here = _number(current)
    if here is None:
        return others
    above = []
    below = []
    words = []
    for value in others:
        number = _number(value)
        if number is None:
            words.append(value)
        elif number > here:
            above.append((number, value))
        else:
            below.append((number, value))
    nearest = sorted(above)[:1] + sorted(below)[-1:]
    return [value for _, value in nearest] + words


def _fingerprint(parameters: list[Parameter], values: list[str]) -> str:
    """Released logs hold these, so this must not change."""
    named = zip(parameters, values, strict=True)
    return digest(sorted((parameter.file, parameter.pattern, _canonical(value)) for parameter, value in named))


def _canonical(value: str) -> str:
    """`1e-3` and `0.001` are one setting."""
    number = _number(value)
    if number is None:
        return value
    return str(number.as_integer_ratio())


def _number(value: str) -> Decimal | None:
    try:
        number = Decimal(value)
    except InvalidOperation:
        return None
    if number.is_finite() and abs(number.adjusted()) < _LARGEST_EXPONENT:
        return number
    return None
