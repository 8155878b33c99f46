"""Lines in colour, and the screen that `status` prints them on. To load rich's would take a sixth of its time."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable
from itertools import groupby

from rich.cells import cell_len, chop_cells, set_cell_size

from autoresearchd.base.text import printable

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}


class Line:
    """Text with a style for each of its characters. A part is plain text, or a pair of text and style."""

    def __init__(self, *parts: str | tuple[str, str]) -> None:
        self.text = ""
        self.styles: list[str] = []
        for part in parts:
            words, style = (part, "") if isinstance(part, str) else part
            words = printable(words)
            self.text += words
            self.styles += [style] * len(words)

    def __add__(self, other: "Line") -> "Line":
        return _styled(self.text + other.text, self.styles + other.styles)

    def cut(self, width: int | None) -> "Line":
        """Drop the spaces at the end. If the line is then longer than `width`, it ends in an ellipsis."""
        text = self.text.rstrip()
        if width and cell_len(text) > width:
            text = set_cell_size(text, width - 1) + "…"
        return _styled(text, self.styles[: len(text)])

    def wrapped(self, width: int) -> list["Line"]:
        rows = []
        start = 0
        for paragraph in self.text.split("\n"):
            for row in _wrap(paragraph, width):
                start = self.text.index(row, start)
                rows.append(_styled(row, self.styles[start : start + len(row)]))
                start += len(row)
        return rows

    def in_colour(self) -> str:
        shown = ""
        start = 0
        for style, run in groupby(self.styles):
            end = start + len(list(run))
            shown += _painted(self.text[start:end], style)
            start = end
        return shown


class Screen:
    def __init__(self) -> None:
        self.is_terminal = sys.stdout.isatty()
        self.width, self.height = shutil.get_terminal_size()
        self._has_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def rows_of(self, lines: list[Line]) -> int:
        """Count the rows that these lines take when they are wrapped."""
        return sum(len(line.wrapped(self.width)) for line in lines)

    def print(self, lines: Iterable[Line]) -> None:
        for line in lines:
            for row in self._as_shown(line):
                print(row)
        sys.stdout.flush()

    def _as_shown(self, line: Line) -> list[str]:
        if not self.is_terminal:  # Lines stay whole, so that they can be searched.
            return [line.text]
        if not self._has_colour:
            return [row.text for row in line.wrapped(self.width)]
        return [row.in_colour() for row in line.wrapped(self.width)]


def _styled(text: str, styles: list[str]) -> Line:
    line = Line()
    line.text = text
    line.styles = styles + [""] * (len(text) - len(styles))
    return line


def _wrap(paragraph: str, width: int) -> list[str]:
    """Break a paragraph between words. Each row is a piece of it, as it stands."""
    rows = textwrap.wrap(paragraph, width, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False)
    # textwrap counts characters, and some take two columns.
    return [piece for row in rows for piece in chop_cells(row, width)] or [""]


def _painted(text: str, style: str) -> str:
    if not style:
        return text
    codes = ";".join(str(_CODES[word]) for word in style.split())
    return f"\x1b[{codes}m{text}\x1b[0m"
