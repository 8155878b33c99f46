"""Text for rich, and a console that never takes it for markup."""

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from autoresearchd.base.text import one_line, printable
from autoresearchd.views import colours


def console(*, stderr: bool = False) -> Console:
    screen = Console(markup=False, highlight=False, emoji=False, stderr=stderr)
    # Off a terminal, lines are neither wrapped nor cut, so that they can be searched.
    screen.soft_wrap = not screen.is_terminal
    return screen


def text(*parts: str | tuple[str, str]) -> Text:
    """Join plain parts and pairs of text and style, leaving nothing in them that a terminal would act on."""
    joined = Text()
    for part in parts:
        if isinstance(part, str):
            joined.append(printable(part))
        else:
            words, style = part
            joined.append(printable(words), style)
    return joined


def coloured(word: str, width: int = 0) -> tuple[str, str]:
    """Make a part for `text` of a word in its own colour, padded to `width`."""
    return word.ljust(width), colours.of(word)


def cell(words: str, width: int) -> str:
    """Put text on one line, padded or cut to exactly `width` columns."""
    words = one_line(words)
    if cell_len(words) <= width:
        return set_cell_size(words, width)
    return set_cell_size(words, max(width - 1, 0)) + "…"


def name_cell(name: str, width: int) -> str:
    """Like `cell`, but a name that is too long loses its middle, as the names of projects often begin alike."""
    name = one_line(name)
    if cell_len(name) <= width:
        return set_cell_size(name, width)
    ending = set_cell_size(name[::-1], max(width - 1, 0) // 2)[::-1]
    return cell(name, width - cell_len(ending)) + ending


def cut(line: Text, width: int | None) -> Text:
    """Copy a line, without spaces at its end. If it is then longer than `width`, it ends in an ellipsis."""
    line = line.copy()
    line.rstrip()
    if width:
        line.truncate(width, overflow="ellipsis")
    return line
