"""Small drawings in text, each for a given width."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from autoresearchd.views import style

_BARS = "▁▂▃▄▅▆▇█"


def fact(label: str, value: str, width: int, colour: str = "") -> Text:
    """Put a label at the left and its value at the right. Where room is short, the label is cut."""
    label_width = max(width - cell_len(value) - 1, 0)
    return style.text(style.cell(label, label_width), " ", (value, colour))


def wrapped(text: Text, screen: Console, most_lines: int) -> list[Text]:
    """Wrap text to the screen. If that takes too many lines, the last one ends in an ellipsis."""
    if most_lines == 1:  # Wrapping would drop a long word whole, of which a part can still be shown.
        text.truncate(screen.width, overflow="ellipsis")
    lines = list(text.wrap(screen, screen.width))
    if len(lines) > most_lines:
        last = lines[most_lines - 1]
        last.append(" " * screen.width)  # Only a line that is too long gets the ellipsis.
        last.truncate(screen.width, overflow="ellipsis")
    return lines[:most_lines]


def bar(spent: float, reserved: float, limit: float, width: int) -> Text:
    """Draw how much of a limit is spent, reserved and free."""

    def columns(amount: float) -> int:
        share = min(amount / (limit or 1), 1)
        return round(width * share)

    used = columns(spent)
    taken = columns(spent + reserved)
    return style.text(("█" * used, "green"), ("▒" * (taken - used), "yellow"), ("░" * (width - taken), "dim"))


def sparkline(curve: list[float], width: int) -> str:
    if not curve:
        return ""
    low = min(curve)
    span = (max(curve) - low) or 1
    top = len(_BARS) - 1
    levels = [round((value - low) / span * top) for value in _thinned(curve, width)]
    return "".join(_BARS[level] for level in levels)


def _thinned(curve: list[float], most: int) -> list[float]:
    """Pick evenly spaced points, from the first to the last."""
    if len(curve) <= most:
        return curve
    last = len(curve) - 1
    gaps = max(most - 1, 1)
    return [curve[round(step * last / gaps)] for step in range(most)]
