"""The overview's narrow pane: what needs the user, the gate, the budget, today's counts, and the projects."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from autoresearchd.log.situation import State
from autoresearchd.views import colours, style
from autoresearchd.views.panes import widgets
from autoresearchd.views.status.needs import Need
from autoresearchd.views.status.project import ProjectStatus
from autoresearchd.views.status.sections import needs as needs_section
from autoresearchd.views.status.sections import table
from autoresearchd.views.status.status import Gate, Status, Today, needs_in_order

_ROOMY = 44  # Columns in which a project's line can spell its state out.
_SHORT_STATES = {
    State.EDITING: "edit",
    State.MEASURING: "meas",
    State.WAITING: "wait",
    State.PAUSED: "pause",
    State.BLOCKED: "block",
}
_SPACES_IN_A_LINE = 3  # Between a project's name, state, figure and curve.
_SHORTEST_NAME = 6
_EXPLORATORY = "explor."

_MOST_MESSAGE_LINES = 4
_MOST_EXPLANATION_LINES = 3
_FEWEST_NEEDS = 3
_ROWS_OF_FIGURES = 6  # What the gate and the figures take in the compact layout.


class _Layout(Enum):
    """From the roomiest to the tightest."""

    SPACIOUS = auto()
    NORMAL = auto()  # Needs are not explained.
    COMPACT = auto()  # Nor are there blank lines, and each message has one line.


@dataclass(frozen=True)
class _Widths:
    """The columns of a line that says all of a project."""

    line: int
    name: int
    state: int
    figure: int

    @property
    def curve(self) -> int:
        return self.line - self.name - self.state - self.figure - _SPACES_IN_A_LINE


def draw(status: Status, screen: Console) -> list[Text]:
    """Fill the pane. Where that is small, explanations go first, then spacing, and last the quietest projects."""
    for layout in _Layout:
        lines = _top(status, screen, layout) + _projects(status.projects, screen.width, layout)
        if len(lines) <= screen.height:
            return lines
    top = _top(status, screen, _Layout.COMPACT)
    room = max(screen.height - len(top) - 1, 0)
    busiest = _projects(table.busiest(status.projects, room), screen.width, _Layout.COMPACT)
    rest = style.text((f"and {len(status.projects) - room} more", "dim"))
    return [*top, *busiest, rest]


def _top(status: Status, screen: Console, layout: _Layout) -> list[Text]:
    """Draw all that is above the projects."""
    lines = _config_error(status.config_error, screen, layout)
    if layout == _Layout.COMPACT:
        room = screen.height - len(status.projects) - _ROWS_OF_FIGURES - len(lines)
        lines += _first_needs(needs_in_order(status), screen, most=max(room, _FEWEST_NEEDS))
        return lines + _gate_in_brief(status.gate, screen) + _figures(status, screen.width)
    lines += _needs(needs_in_order(status), screen, layout)
    if lines:
        lines.append(Text())
    return lines + _gate(status.gate, screen) + _figures(status, screen.width) + [Text()]


def _config_error(error: str | None, screen: Console, layout: _Layout) -> list[Text]:
    if not error:
        return []
    most_lines = 1 if layout == _Layout.COMPACT else _MOST_MESSAGE_LINES
    return widgets.wrapped(style.text((error, "red")), screen, most_lines)


def _first_needs(needs: list[Need], screen: Console, most: int) -> list[Text]:
    if len(needs) <= most:
        return _needs(needs, screen, _Layout.COMPACT)
    shown = needs[: most - 1]
    rest = style.text((f"{len(needs) - len(shown)} more: see `status`", "yellow"))
    return [*_needs(shown, screen, _Layout.COMPACT), rest]


def _needs(needs: list[Need], screen: Console, layout: _Layout) -> list[Text]:
    lines = []
    for need in needs:
        name_width = max(screen.width - cell_len(need.brief) - 1, _SHORTEST_NAME)
        name = style.name_cell(need.project, name_width).rstrip()
        subject = style.text((f"{name} {need.brief}", needs_section.colour(need)))
        lines += widgets.wrapped(subject, screen, most_lines=1)
        if layout == _Layout.SPACIOUS:
            lines += widgets.wrapped(style.text((need.headline, "dim")), screen, _MOST_EXPLANATION_LINES)
    return lines


def _gate(gate: Gate, screen: Console) -> list[Text]:
    if gate.open:
        return [widgets.fact("Gate", "open", screen.width, "green")]
    lines = [widgets.fact("Gate", "closed", screen.width, "yellow")]
    for reason in gate.reasons:
        lines += widgets.wrapped(style.text((reason, "yellow")), screen, _MOST_MESSAGE_LINES)
    return lines


def _gate_in_brief(gate: Gate, screen: Console) -> list[Text]:
    if gate.open:
        return _gate(gate, screen)
    topic = gate.reasons[0].partition(":")[0]
    return [widgets.fact("Gate closed", topic, screen.width, "yellow")]


def _figures(status: Status, width: int) -> list[Text]:
    return [
        *_spending(status, width),
        widgets.fact("Experiments today", str(status.today.experiments), width),
        widgets.fact("Success rate", _success_rate(status.today), width),
    ]


def _spending(status: Status, width: int) -> Iterator[Text]:
    """Tell the budget and the quotas. A bar is drawn for whichever is the limit."""
    budget = status.budget
    if budget.applies:
        yield widgets.fact("Budget used", f"${budget.spent_usd:.2f}/{budget.limit_usd:g}", width)
        yield widgets.bar(budget.spent_usd, budget.reserved_usd, budget.limit_usd, width)
    else:
        yield widgets.fact("Budget used", f"${budget.spent_usd:.2f}", width)
    if not status.uses_subscription:
        return
    for window in status.quota:
        yield widgets.fact(f"{window.label.capitalize()} quota left", f"{window.remaining_pct:.0f}%", width)
        if not budget.applies:
            yield widgets.bar(spent=100 - window.remaining_pct, reserved=0, limit=100, width=width)


def _success_rate(today: Today) -> str:
    if today.success_rate is None:
        return "-"
    return f"{today.success_rate:.0%}"


def _projects(projects: list[ProjectStatus], width: int, layout: _Layout) -> list[Text]:
    if layout == _Layout.SPACIOUS and width < _ROOMY:
        lines: list[Text] = []
        for project in projects:
            lines += _on_several_lines(project, width)
        return lines
    widths = _widths(projects, width)
    return [_on_one_line(project, widths) for project in projects]


def _widths(projects: list[ProjectStatus], width: int) -> _Widths:
    if width >= _ROOMY:
        state = len(State.MEASURING)
        figure = len("+100.0%")
    else:
        state = len("block")
        figure = len("~100%")
    room = width - state - figure - _SPACES_IN_A_LINE + 1  # Names come before curves.
    fitting = [cell_len(project.name) for project in projects if cell_len(project.name) <= room]
    if len(fitting) < len(projects) / 2:  # Columns for a few would only make the list ragged.
        fitting = []
    return _Widths(line=width, name=max(fitting, default=0), state=state, figure=figure)


def _on_one_line(project: ProjectStatus, widths: _Widths) -> Text:
    state: str = project.state
    figure = _figure(project)
    if widths.line < _ROOMY:
        state = _SHORT_STATES.get(project.state, state)
        figure = figure.replace("+", "")
    if project.caveat and (widths.curve < len(_EXPLORATORY) or cell_len(project.name) > widths.name):
        return _name_and_state(project, f"{_EXPLORATORY} {state}", widths.line)
    if cell_len(project.name) > widths.name:
        return _with_long_name(project, state, figure, widths.line)
    curve = _EXPLORATORY if project.caveat else widgets.sparkline(project.curve, widths.curve)
    line = style.text(
        style.cell(project.name, widths.name),
        (f" {state:<{widths.state}}", colours.of(project.state)),
        f" {figure:>{widths.figure}} ",
        (curve, "green"),
    )
    line.truncate(widths.line, overflow="crop")
    return line


def _with_long_name(project: ProjectStatus, state: str, figure: str, width: int) -> Text:
    """A name that is too long for its column takes the room of the curve, and if need be that of the figure."""
    with_figure = f"{figure} {state}".lstrip()
    if cell_len(f"{project.name} {with_figure}") <= width:
        return _name_and_state(project, with_figure, width)
    return _name_and_state(project, state, width)


def _name_and_state(project: ProjectStatus, state: str, width: int) -> Text:
    name = style.name_cell(project.name, max(width - len(state) - 1, 1))
    return style.text(name, " ", (state, colours.of(project.state)))


def _on_several_lines(project: ProjectStatus, width: int) -> Iterator[Text]:
    yield _name_and_state(project, project.state, width)
    if figure := _figure(project):
        lead = f"  {figure} "
        yield style.text(lead, (widgets.sparkline(project.curve, width - len(lead)), "green"))
    if project.caveat:
        yield style.text("  exploratory")


def _figure(project: ProjectStatus) -> str:
    """Give the gain. Where there is none to show, count the winners and the experiments."""
    if gain := table.gain(project):
        return gain
    if project.experiments:
        return f"{project.kept + len(project.held)}/{project.experiments}"
    return ""
