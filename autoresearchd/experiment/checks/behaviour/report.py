"""Telling an author how its change differs from the old code."""

import os

from autoresearchd.base.text import count, head, printable
from autoresearchd.experiment.model import Lost
from autoresearchd.log.words import Reason
from autoresearchd.measure.probes.runs import Difference

_MOST_SHOWN = 3
_START = 160  # Of a long line, which names the input there.
_BEFORE_DIFFERENCE = 60
_LONGEST = 450
_MOST_LINES = 15


def behaviour_changed(differences: list[Difference], whose: str) -> Lost:
    lines = [f"{whose} gives another output for {count(len(differences), 'input')}"]
    for difference in differences[:_MOST_SHOWN]:
        common = len(os.path.commonprefix([difference.old, difference.new]))  # noqa: RUF071  # These are no paths.
        lines.append(f"old: {_shortened(difference.old, common)}")
        lines.append(f"new: {_shortened(difference.new, common)}")
    return Lost(Reason.BEHAVIOUR_CHANGED, "\n".join(lines), is_reworkable=True)


def _shortened(text: str, differs_at: int) -> str:
    """Cut an output down to its start and the place where it differs.

    Further lines are ones that the candidate added, or what it printed as it crashed.
    """
    line, *further = printable(text.replace("\r", "\\r")).split("\n")[:_MOST_LINES]
    resumes_at = differs_at - _BEFORE_DIFFERENCE
    if _START < resumes_at < len(line):
        line = f"{line[:_START]}…{line[resumes_at:]}"
    return "\n".join([head(line, _LONGEST), *(head(each, _START) for each in further)])
