"""Finding the files that seem to print a metric. Their text is searched, so a name built at run time is missed."""

import re
from dataclasses import dataclass

from autoresearchd.config.schema import Metric
from autoresearchd.git.repository import Repository

_PROSE_SUFFIXES = (".md", ".rst", ".txt", ".log")
_PRINT_CALL = r"(?i:print|echo|log|write|puts)"
_PLACEHOLDER = r"""[{%$"']"""  # How a format field or a variable starts, or a string that is added to ends.
_REGEX_SYNTAX = re.compile(r"\\.|\[[^]]*\]|\(\?P<\w+>")  # An escape, a class of characters, or the name of a group.
_PHRASE = re.compile(r"[^\W\d][\w ]{2,}\w")  # At least four characters of words, not starting with a digit.


@dataclass(frozen=True)
class _Search:
    word: str  # For `git grep`, which finds the lines that are worth a closer look.
    line_pattern: str  # What such a line must match.


def find_printers(repository: Repository, metric: Metric, commit: str) -> set[str]:
    search = _search_for(metric)
    if search is None:
        return set()
    printers = set()
    for path, line in _grep(repository, search.word, commit):
        if re.search(search.line_pattern, line) and not path.endswith(_PROSE_SUFFIXES):
            printers.add(repository.relative(path))
    return printers


def _search_for(metric: Metric) -> _Search | None:
    if metric.pattern:
        return _search_for_pattern(metric.pattern)
    if metric.name:
        return _search_for_name(metric.name)
    return None


def _search_for_pattern(pattern: str) -> _Search | None:
    """Look for a call that prints the longest literal phrase of the user's regular expression."""
    phrases = []
    for literal in _REGEX_SYNTAX.split(pattern):
        phrases += _PHRASE.findall(literal)
    if not phrases:
        return None
    longest = max(phrases, key=len)
    return _Search(longest, rf"{_PRINT_CALL}.*{re.escape(longest)}")


def _search_for_name(name: str) -> _Search:
    """Look for `METRIC` before the name or a placeholder, or for a call that prints `name=` or `name:`."""
    escaped = re.escape(name)
    metric_line = rf"METRIC\s+(?:{_PLACEHOLDER}|.*\b{escaped}\b)"
    labelled_value = rf"{_PRINT_CALL}.*(?<!\w){escaped}\s*[=:]"
    return _Search(name, f"{metric_line}|{labelled_value}")


def _grep(repository: Repository, word: str, commit: str) -> list[tuple[str, str]]:
    """List the path and the text of each line that has `word` or `METRIC`."""
    output = repository.git.maybe("grep", "-z", "-I", "-F", "-e", word, "-e", "METRIC", commit) or ""
    # The user's git config may add the numbers of the line and the column.
    hit = rf"{commit}:(?P<path>[^\0]*)\0(?:\d+\0)*(?P<line>.*)"
    return re.findall(hit, output)
