"""The table of projects in `status`."""

from collections.abc import Iterator

from rich.cells import cell_len

from autoresearchd.base.text import count, headline, one_line
from autoresearchd.log import wording
from autoresearchd.log.situation import State
from autoresearchd.views import colours
from autoresearchd.views.status.needs import STATES_IN_NEED
from autoresearchd.views.status.project import ProjectStatus, Win
from autoresearchd.views.status.screen import Line

_STATE_WIDTH = len(State.MEASURING)
_QUIET_STATES = (State.DONE, State.IDLE, State.PAUSED)


def in_full(projects: list[ProjectStatus]) -> list[Line]:
    """Give each project a row, with its details beneath."""
    name_width = _name_width(projects)
    lines = _heading(name_width)
    for project in projects:
        lines.append(_row(project, name_width))
        lines += [Line("  ", detail) for detail in _details(project) if detail]
    return lines


def in_brief(projects: list[ProjectStatus], width: int | None = None) -> list[Line]:
    """Give each project one line, which ends in its latest news and is cut to `width`."""
    name_width = _name_width(projects)
    if width:
        name_width = min(name_width, width // 4)
    lines = _heading(name_width)
    for project in projects:
        line = _row(project, name_width) + Line("  ", one_line(_news(project)))
        lines.append(line.cut(width))
    return lines


def busiest(projects: list[ProjectStatus], most: int) -> list[ProjectStatus]:
    """Choose the projects that are at work, and then those with merges to push. They keep their order."""
    ranked = sorted(projects, key=lambda project: (project.state in _QUIET_STATES, not project.unpushed))
    chosen = ranked[:most]
    return [project for project in projects if project in chosen]


def gain(project: ProjectStatus) -> str:
    """Give the total gain. An estimate is marked with a tilde, and has no more digits than it deserves."""
    if project.gain is None:
        return ""
    if project.gain_is_measured:
        return wording.short_percent(project.gain)
    if 0.1 <= abs(project.gain) < 10:
        return f"~{project.gain:+.0%}"
    return f"~{wording.short_percent(project.gain)}"


def _name_width(projects: list[ProjectStatus]) -> int:
    longest = max(cell_len(project.name) for project in projects)
    return max(longest, len("Project"))


def _heading(name_width: int) -> list[Line]:
    left = f"{'Project':<{name_width}}  {'State':<{_STATE_WIDTH}}"
    right = _figures("Kept", "Unpushed", "Gain", "Cost")
    return [Line(), Line((left + right, "dim"))]


def _row(project: ProjectStatus, name_width: int) -> Line:
    figures = _figures(
        kept=f"{project.kept}/{project.experiments}",
        unpushed=str(project.unpushed or ""),
        gain=gain(project),
        cost=f"${project.spent_usd:.2f}",
    )
    name = Line((one_line(project.name), "bold")).cut(name_width)
    padding = " " * (name_width - cell_len(name.text))
    state = project.state.ljust(_STATE_WIDTH)
    return name + Line(padding, "  ", (state, colours.of(project.state)), figures)


def _figures(kept: str, unpushed: str, gain: str, cost: str) -> str:
    return f" {kept:>6} {unpushed:>8} {gain:>7} {cost:>7}"


def _news(project: ProjectStatus) -> str:
    """Choose the one thing that is most worth saying of a project."""
    if project.caveat:
        return project.caveat
    if project.course:
        return project.course
    if project.detail and project.state not in (*STATES_IN_NEED, State.DONE):
        return project.detail
    if project.held:
        return f"holds: {project.held[-1].description}"
    if project.wins:
        return f"won: {project.wins[-1].description}"
    return project.detail


def _details(project: ProjectStatus) -> Iterator[str]:
    is_among_the_needs = project.state in STATES_IN_NEED
    if not project.summary:  # A summary begins with the caveat.
        yield project.caveat
    if not is_among_the_needs:
        yield headline(project.detail)
        yield from project.summary.splitlines()
    for win in project.wins:
        yield _win(win)
    yield from project.follow_ups
    yield from _outlook(project)
    if project.command and not is_among_the_needs:
        yield f"next: {project.command}"


def _win(win: Win) -> str:
    line = f"won #{win.id}: {win.description}"
    if win.gain is not None:
        line += f" ({wording.percent(win.gain)})"
    return line


def _outlook(project: ProjectStatus) -> Iterator[str]:
    """Tell what bears on the project's next experiments."""
    if project.course:
        yield f"{project.course}; the agent is told to change course"
    if project.smallest_gain and project.state not in (*STATES_IN_NEED, State.DONE):
        yield f"gains from about {wording.size(project.smallest_gain)} will show"
    if project.trend:
        yield f"since it was done: {project.trend}"
    if project.steering:
        yield f"steering: {one_line('; '.join(project.steering))}"
    if project.ideas:
        yield f"{count(project.ideas, 'idea')} waiting"
    if project.has_imports:
        yield "remembers imported runs, which are unverified: see `autoresearchd wiki`"
