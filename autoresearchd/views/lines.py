"""One aligned line for each experiment."""

from collections.abc import Iterable
from datetime import date

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from autoresearchd.base.text import one_line
from autoresearchd.log import rows, wording
from autoresearchd.views import style

_ROOMY = 90  # Columns. With fewer, a line keeps only what says the most.
_VERDICT_WIDTH = len("holdout_failed")


class Columns:
    """Widths that fit a set of rows on a screen."""

    def __init__(self, screen: Console, shown: Iterable[rows.Experiment], names: Iterable[str] = ()) -> None:
        shown = list(shown)
        self._width = screen.width if screen.is_terminal else None
        self._roomy = self._width is None or self._width >= _ROOMY
        longest = max(map(cell_len, [*names, *(one_line(row.project) for row in shown)]), default=0)
        self._name = longest if self._width is None else min(longest, self._width // 7)
        self._id = len(str(max((row.id for row in shown), default=1)))
        self._dated = self._roomy and any(row.time.astimezone().date() != date.today() for row in shown)

    def line(self, row: rows.Experiment) -> Text:
        colour = style.COLOURS.get(row.status, "")
        gain = "" if row.gain is None else wording.short_percent(row.gain)
        if row.status in rows.WON and row.basis != "measured":
            gain = "judged" if row.judgement else "review"
        if self._roomy:
            verdict = f"{row.status:<8} {row.reason:<{_VERDICT_WIDTH}} {gain:>7}"
        else:
            verdict = (row.reason if row.status in ("discard", "error", "finding") else f"{row.status} {gain}").ljust(
                _VERDICT_WIDTH
            )
        line = style.text(
            (row.time.astimezone().strftime("%m-%d %H:%M " if self._dated else "%H:%M "), "dim"),
            f"{style.cell(row.project, self._name)} #{row.id:<{self._id}} ",
            (verdict, colour),
            " " + (f"revisits #{row.revisits}: " if row.revisits else "") + one_line(row.description or row.detail),
        )
        if self._width:
            line.truncate(self._width, overflow="ellipsis")
        return line
