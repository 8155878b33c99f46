"""What can be taken from a prompt that was written for pi-autoresearch."""

import re

from autoresearchd.base.text import fit

_GOAL_BYTES = 2500  # Our prompt has room for about so much, even when it is full.

_FORBIDS = r"(?:off[- ]limits|do not (?:modify|edit|touch|change)|read-only files)"
# A heading and all that follows it up to the next, or a label and the rest of its line.
_FORBIDDEN_SECTION = re.compile(rf"^#+ *{_FORBIDS}.*\n(?P<list>(?:(?!#).*\n?)*)", re.IGNORECASE | re.MULTILINE)
_FORBIDDEN_LINE = re.compile(rf"^[-* ]*{_FORBIDS}\**:(?P<list>.*)", re.IGNORECASE | re.MULTILINE)
_REMARK = re.compile(r"\s[-–—]+\s|:\s|\s\(")  # It may name files that are not meant.
_QUOTED = re.compile(r"`([^`\s]+)`")
_USABLE_PATTERN = re.compile(r"[\w*./-]*\w[\w*./-]*")
_BARE_PATH = re.compile(r"[\w*-]*[./][\w*./-]*[\w*/]|\w+/")


def as_goal(prompt: str, path: str) -> str:
    """Make a goal of the start of a prompt. An agent can read all of it at `path`."""
    start = fit(prompt, _GOAL_BYTES)
    goal = f"{start}\n\nThat was written for another tool: ignore what it says of logging, commits and looping."
    if start != prompt:
        goal += f" Read the rest in {path}."
    return goal


def primary_metrics(prompt: str, names: list[str]) -> list[str]:
    """Pick the metrics that a prompt calls primary, as in `**Primary**: total_ms (ms, lower is better)`."""
    label = r"\bprimary( metric)?[^\w\n]+"
    return [name for name in names if re.search(label + _whole_name(name), prompt, re.IGNORECASE)]


def stated_direction(prompt: str, metric: str) -> str:
    """Return the direction that a prompt gives after a metric's name. Empty if it gives none, or both."""
    if not metric:
        return ""
    unit = r"(?:[^\s()]+, )?"
    statement = rf"{_whole_name(metric)}[^\w\n]+{unit}(lower|higher) is better"
    directions: set[str] = {word.lower() for word in re.findall(statement, prompt, re.IGNORECASE)}
    if len(directions) != 1:
        return ""
    return directions.pop()


def off_limits(prompt: str) -> list[str]:
    """List what looks like a path among the things that a prompt forbids to change, as patterns of a .gitignore."""
    matches = [*_FORBIDDEN_SECTION.finditer(prompt), *_FORBIDDEN_LINE.finditer(prompt)]
    paths = []
    for line in "\n".join(match["list"] for match in matches).splitlines():
        item = _REMARK.split(line.lstrip("-* \t"))[0]
        paths += _QUOTED.findall(item) or _BARE_PATH.findall(item)
    patterns = [re.sub(r"^\./", "/", path) for path in paths if _USABLE_PATTERN.fullmatch(path)]
    return list(dict.fromkeys(patterns))


def _whole_name(name: str) -> str:
    """Return a regex for a name where it is not part of a longer one, such as `name.p99`."""
    return rf"(?<![\w.]){re.escape(name)}(?!\.?\w)"
