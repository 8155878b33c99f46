"""Colours, and a console that never takes text for markup."""

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from autoresearchd.base.text import one_line, printable

COLOURS = {
    "keep": "bold green",
    "held": "cyan",
    "discard": "dim",
    "error": "red",
    "finding": "yellow",
    "critical": "bold red",
    "high": "red",
    "medium": "yellow",
    "rejected": "magenta",
    "reverted": "magenta",
    "editing": "green",
    "measuring": "green",
    "waiting": "yellow",
    "stuck": "bold yellow",
    "paused": "cyan",
    "blocked": "bold red",
    "done": "blue",
    "idle": "dim",
    "selected": "green",
    "accepted": "bold green",
    "parked": "cyan",
    "tried": "dim",
}


def console(*, stderr: bool = False) -> Console:
    """Off a terminal, lines are neither wrapped nor cut, so that they can be searched."""
    screen = Console(markup=False, highlight=False, emoji=False, stderr=stderr)
    screen.soft_wrap = not screen.is_terminal
    return screen


def text(*parts: str | tuple[str, str]) -> Text:
    """Plain or styled parts, with nothing in them that a terminal would act on."""
    return Text.assemble(
        *(printable(part) if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts)
    )


def coloured(word: str, width: int = 0) -> tuple[str, str]:
    return word.ljust(width), COLOURS.get(word, "")


def cell(words: str, width: int) -> str:
    """On one line, and padded or cut to exactly `width` columns."""
    words = one_line(words)
    return set_cell_size(words, width) if cell_len(words) <= width else set_cell_size(words, max(width - 1, 0)) + "…"
