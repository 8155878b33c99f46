"""`status` for people, on one screen."""

from autoresearchd.base.text import headline
from autoresearchd.log import rows
from autoresearchd.views.status.project import ProjectStatus
from autoresearchd.views.status.screen import Line, Screen
from autoresearchd.views.status.sections import facts, needs, table
from autoresearchd.views.status.status import Status, needs_in_order

_MOST_IN_FULL = 2  # Projects. With more, each gets one line.
_FEWEST_ROWS = 5  # Of the table, however small the screen.
_OTHER_ROWS = 3  # The table's heading, the blank line above it, and the shell's next prompt.


def show(status: Status) -> None:
    screen = Screen()
    screen.print(_lines(status, screen))


def show_suggestion(row: rows.Suggestion) -> None:
    """Say why a done project is worth another look, with the evidence beneath."""
    Screen().print([Line(("Worth another look: ", "yellow"), headline(row.detail)), *needs.evidence(row.detail)])


def _lines(status: Status, screen: Screen) -> list[Line]:
    """Lay out the general facts, the table of projects, and what needs the user."""
    top = facts.lines(status)
    if not status.projects:
        return top
    if len(status.projects) <= _MOST_IN_FULL:
        return top + table.in_full(status.projects) + needs.in_full(needs_in_order(status))
    if not screen.is_terminal:
        return top + table.in_brief(status.projects) + needs.in_brief(needs_in_order(status))
    room = screen.height - screen.rows_of(top) - _OTHER_ROWS
    return top + _fitted(status, screen, room)


def _fitted(status: Status, screen: Screen, room: int) -> list[Line]:
    """Share `room` rows between the table and the needs. The needs come first, once the table has its few rows."""
    reserved = min(len(status.projects), _FEWEST_ROWS)
    need_lines = needs.fitted(needs_in_order(status), screen, room - reserved)
    table_rows = max(room - screen.rows_of(need_lines), _FEWEST_ROWS)
    return _fitted_table(status.projects, screen.width, table_rows) + need_lines


def _fitted_table(projects: list[ProjectStatus], width: int, most_rows: int) -> list[Line]:
    if len(projects) <= most_rows:
        return table.in_brief(projects, width)
    shown = table.busiest(projects, most_rows - 1)
    rest = f"and {len(projects) - len(shown)} more: `autoresearchd status | cat` lists all"
    return [*table.in_brief(shown, width), Line((rest, "dim"))]
