"""Which trials there are. The same options always give the same list, so a run can be continued."""

from dataclasses import dataclass

from sensitivity_parts.changes import CHANGES
from sensitivity_parts.releases import PAIRS
from sensitivity_parts.subjects import LANGUAGES

RULES = ["new", "released", "hyperfine"]
CONDITIONS = ["load", "quiet"]

_METERS_AND_SANDBOXES = [("wall", True), ("printed", False), ("wall", False), ("printed", True)]
_TRIALS_OF_A_PAIR = 6
_TRIALS_FOR_COMPARISON = 32


@dataclass(frozen=True)
class Trial:
    rule: str
    condition: str
    change: str  # The name of a change to a program, or of a package.
    number: int
    language: str
    meter: str  # `wall`, `suite`, or `printed` for the time that the program prints.
    sandbox: bool

    @property
    def serial(self):
        """A number that no other trial in the same project has."""
        return 100 * self.number + [*CHANGES, *PAIRS].index(self.change)


def trials_of(rule, condition, change, count=None):
    """List the first `count` trials, or as many as are usual."""
    if rule != "new" and change in CHANGES and CHANGES[change].of_suite:  # No other rule reads a suite.
        return []
    if count is None:
        count = _usual_count(rule, condition, change)
    return [_trial(rule, condition, change, number) for number in range(count)]


def _usual_count(rule, condition, change):
    if change in PAIRS:
        return _TRIALS_OF_A_PAIR
    if (rule, condition) == ("new", "load"):
        return CHANGES[change].trials
    return _TRIALS_FOR_COMPARISON


def _trial(rule, condition, change, number):
    if change in PAIRS:
        language, meter, sandbox = PAIRS[change].language, "wall", True
    elif CHANGES[change].of_suite:
        language, meter, sandbox = "go", "suite", number % 2 == 0
    else:
        language, meter, sandbox = _variant(number)
    if rule == "hyperfine":
        meter, sandbox = "wall", False  # It has neither another meter nor a sandbox.
    return Trial(rule, condition, change, number, language, meter, sandbox)


def _variant(number):
    """Any 16 trials in a row have every variant. The first four already have every language, meter and sandbox."""
    lap, place = divmod(number, len(LANGUAGES))
    meter, sandbox = _METERS_AND_SANDBOXES[(lap + place) % len(_METERS_AND_SANDBOXES)]
    return list(LANGUAGES)[place], meter, sandbox
