"""Which column of a results table holds the metric."""

import re

from autoresearchd.exchange.other_tools.runs import is_no_reading

_BOOKKEEPING = {"commit", "status", "description", "delta", "guard", "timestamp", "date", "seed", ""}
_NUMBERING = {"iteration", "run", "experiment", "id"}

# Wider than what can be read: a column of `1,234` or `12ms` is the metric, and its lines are refused with the cause.
_LIKE_A_NUMBER = re.compile(r"\W*\d[\d.,'\s]*(e[-+]?\d+)?\s*(%|[mnuµμ]?s|[kmg]i?b)?", re.IGNORECASE)


def candidates(columns: list[str]) -> list[str]:
    """List the columns that may be the metric, the likeliest first. A fork of karpathy's has it after `commit`."""
    commit = columns.index("commit")
    in_order = columns[commit:] + columns[:commit]
    possible = [name for name in in_order if name not in _BOOKKEEPING | _NUMBERING]
    return sorted(possible, key=lambda name: name not in ("metric", "val_bpb"))


def choose(columns: list[str], table: list[dict[str, str]]) -> str | None:
    """Give the likeliest column that is not one of text."""
    for name in candidates(columns):
        if name == "val_bpb" or not _is_text([row[name] for row in table]):
            return name
    return None


def _is_text(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_no_reading(cell)]
    return bool(filled) and not any(_LIKE_A_NUMBER.fullmatch(cell) for cell in filled)
