"""One aligned line for each experiment."""

from collections.abc import Iterable
from datetime import date

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from autoresearchd.base.text import one_line
from autoresearchd.log import rows, wording
from autoresearchd.log.words import Basis, Reason, Status
from autoresearchd.views import colours, style

_ROOMY = 90  # Columns. With fewer, a line keeps only what says the most.
_NAME_SHARE = 0.3  # Of the screen's width, at most.
_USUAL_VERDICT_WIDTH = len(Reason.HOLDOUT_FAILED)
_TOLD_BY_REASON = (Status.DISCARD, Status.ERROR, Status.FINDING)


class Columns:
    """The widths that fit a set of rows on a screen. Off a terminal, there is no limit to the width."""

    def __init__(self, screen: Console, shown: Iterable[rows.Experiment], names: Iterable[str] = ()) -> None:
        """`names` are projects that may get a line later, and whose names must fit too."""
        shown = list(shown)
        self._width = screen.width if screen.is_terminal else None
        self._is_roomy = self._width is None or self._width >= _ROOMY
        self._longest_name = _longest_name(shown, names)
        self._name_width = self._longest_name
        if self._width:
            self._name_width = min(self._longest_name, int(self._width * _NAME_SHARE))
        last_id = max((row.id for row in shown), default=1)
        self._id_width = len(str(last_id))
        self._verdict_width = max([_USUAL_VERDICT_WIDTH, *(len(row.reason) for row in shown)])
        self._shows_dates = self._is_roomy and not all(_is_of_today(row) for row in shown)

    def line(self, row: rows.Experiment) -> Text:
        line = self._heading(row, self._name_width) + style.text(f" {_subject(row)}")
        if self._width:
            line.truncate(self._width, overflow="ellipsis")
        return line

    @property
    def subject_width(self) -> int:
        """What a line on a terminal has left for the description, if no name is cut."""
        spaces_and_signs = len("00:00  #  ")
        return (self._width or 0) - spaces_and_signs - self._longest_name - self._id_width - self._verdict_width

    def two_lines(self, row: rows.Experiment) -> list[Text]:
        """For a narrow screen: the description has a line of its own, and the name has the room that this frees."""
        time = self._time(row)
        lacking = max(-self.subject_width - 1, 0)
        name_width = max(self._longest_name - lacking, self._name_width)
        heading = self._heading(row, name_width)
        subject = style.text(" " * len(time), _subject(row))
        return [style.cut(heading, self._width), style.cut(subject, self._width)]

    def _heading(self, row: rows.Experiment, name_width: int) -> Text:
        return style.text(
            (self._time(row), "dim"),
            f"{style.name_cell(row.project, name_width)} #{row.id:<{self._id_width}} ",
            (self._verdict(row), colours.of(row.status)),
        )

    def _time(self, row: rows.Experiment) -> str:
        local = row.time.astimezone()
        if self._shows_dates:
            return f"{local:%m-%d %H:%M} "
        return f"{local:%H:%M} "

    def _verdict(self, row: rows.Experiment) -> str:
        if self._is_roomy:
            return f"{row.status:<8} {row.reason:<{self._verdict_width}} {_gain(row):>7}"
        if row.status in _TOLD_BY_REASON:
            return row.reason.ljust(self._verdict_width)
        return f"{row.status} {_gain(row)}".ljust(self._verdict_width)


def outcome(row: rows.Experiment) -> str:
    """Say how an experiment ended, in the one word that tells the most."""
    if row.status in _TOLD_BY_REASON:
        return row.reason
    return row.status


def _longest_name(shown: list[rows.Experiment], names: Iterable[str]) -> int:
    all_names = list(names) + [one_line(row.project) for row in shown]
    return max((cell_len(name) for name in all_names), default=0)


def _is_of_today(row: rows.Experiment) -> bool:
    return row.time.astimezone().date() == date.today()


def _gain(row: rows.Experiment) -> str:
    """Give the gain, or for a win that was not measured, what it rests on."""
    if row.status.is_win and row.basis != Basis.MEASURED:
        return "judged" if row.judgement else "review"
    if row.gain is None:
        return ""
    return wording.short_percent(row.gain)


def _subject(row: rows.Experiment) -> str:
    subject = one_line(row.description or row.detail)
    if row.revisits:
        return f"revisits #{row.revisits}: {subject}"
    return subject
