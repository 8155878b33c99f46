"""The overview's narrow pane: what needs the user, the gate, the budget, today's counts, and the projects."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from autoresearchd.claude_code import subscription
from autoresearchd.views import style
from autoresearchd.views.status import status_text
from autoresearchd.views.status.status import ProjectStatus, Status, in_order

_BARS = "▁▂▃▄▅▆▇█"
_SHORT = {"editing": "edit", "measuring": "meas", "waiting": "wait", "paused": "pause", "blocked": "block"}
_ROOMY = 44  # Columns in which a project's line can spell its state out.


def draw(status: Status, screen: Console) -> list[Text]:
    """It fits the pane. Where that is small, explanations go first, then spacing, and last the quietest projects."""
    for detail in (2, 1, 0):
        blocks = [_needs(status, screen, detail), _gate(status, screen, detail) + _figures(status, screen.width)]
        gap = [Text()] * bool(detail)
        lines = [line for block in blocks if block for line in block + gap]
        projects = _projects(status.projects, screen.width, spacious=detail == 2)
        if len(lines) + len(projects) <= screen.height:
            return lines + projects
    room = max(screen.height - len(lines) - 1, 0)
    shown = _projects(status_text.busiest(status.projects, room), screen.width, spacious=False)
    return [*lines, *shown, style.text((f"and {len(status.projects) - room} more", "dim"))]


def sparkline(curve: list[float], width: int) -> str:
    if not curve:
        return ""
    points = (
        curve
        if len(curve) <= width
        else [curve[round(step * (len(curve) - 1) / max(width - 1, 1))] for step in range(width)]
    )
    low, span = min(curve), max(curve) - min(curve) or 1
    return "".join(_BARS[round((value - low) / span * (len(_BARS) - 1))] for value in points)


def _needs(status: Status, screen: Console, detail: int) -> list[Text]:
    needs, lines = in_order(status), []
    if status.config_error:
        lines += _wrapped(style.text((status.config_error, "red")), screen, 4 if detail else 1)
    most = len(needs) if detail else max(screen.height - len(status.projects) - 6 - len(lines), 3)
    for need in needs if len(needs) <= most else needs[: most - 1]:
        colour = style.COLOURS.get(need.kind, "yellow")
        name = style.cell(need.project, max(screen.width - cell_len(need.brief) - 1, 6)).rstrip()
        lines += _wrapped(style.text((f"{name} {need.brief}", colour)), screen, 1)
        lines += _wrapped(style.text((need.detail.split("\n")[0], "dim")), screen, 3) if detail == 2 else []
    return lines + [style.text((f"{len(needs) - most + 1} more: see `status`", "yellow"))] * (len(needs) > most)


def _gate(status: Status, screen: Console, detail: int) -> list[Text]:
    if status.gate.open:
        return [_fact("Gate", "open", screen.width, "green")]
    if not detail:
        return [_fact("Gate closed", status.gate.reasons[0].partition(":")[0], screen.width, "yellow")]
    reasons = [line for reason in status.gate.reasons for line in _wrapped(style.text((reason, "yellow")), screen, 4)]
    return [_fact("Gate", "closed", screen.width, "yellow"), *reasons]


def _figures(status: Status, width: int) -> list[Text]:
    budget, rate = status.budget, status.today.success_rate
    cap = f"/{budget.limit_usd:g}" * budget.applies
    lines = [_fact("Budget used", f"${budget.spent_usd:.2f}{cap}", width)]
    if budget.applies:
        lines.append(_bar(budget.spent_usd, budget.reserved_usd, budget.limit_usd, width))
    for each in status.quota if status.billing in status_text.ON_PLAN else []:
        lines.append(
            _fact(f"{subscription.WINDOWS[each.window].capitalize()} quota left", f"{each.remaining_pct:.0f}%", width)
        )
        lines += [] if budget.applies else [_bar(100 - each.remaining_pct, 0, 100, width)]
    lines.append(_fact("Experiments today", str(status.today.experiments), width))
    return [*lines, _fact("Success rate", "-" if rate is None else f"{rate:.0%}", width)]


def _projects(projects: list[ProjectStatus], width: int, *, spacious: bool) -> list[Text]:
    if spacious and width < _ROOMY:
        return [line for each in projects for line in _on_two_lines(each, width)]
    state, gain = (9, 7) if width >= _ROOMY else (5, 5)
    name = min(max((cell_len(each.name) for each in projects), default=0), (width - state - gain - 3) * 2 // 3)
    lines = []
    for each in projects:
        word = each.state if width >= _ROOMY else _SHORT.get(each.state, each.state)
        figure = (status_text.gain(each) or _tally(each)).replace("+", "+" * (width >= _ROOMY))
        curve = "explor." if each.caveat else sparkline(each.curve, width - name - state - gain - 3)
        line = style.text(
            style.cell(each.name, name),
            (f" {word:<{state}}", style.COLOURS.get(each.state, "")),
            f" {figure:>{gain}} ",
            (curve, "green"),
        )
        line.truncate(width, overflow="crop")
        lines.append(line)
    return lines


def _on_two_lines(project: ProjectStatus, width: int) -> list[Text]:
    first = _fact(project.name, project.state, width, style.COLOURS.get(project.state, ""))
    figure = status_text.gain(project) or _tally(project)
    second = style.text(f"  {figure} ", (sparkline(project.curve, width - len(figure) - 3), "green"))
    return [first, *([second] if figure else []), *([style.text("  exploratory")] if project.caveat else [])]


def _tally(project: ProjectStatus) -> str:
    """Where there is no gain to show."""
    return f"{project.kept + len(project.held)}/{project.experiments}" if project.experiments else ""


def _fact(label: str, value: str, width: int, colour: str = "") -> Text:
    return style.text(style.cell(label, max(width - cell_len(value) - 1, 0)), " ", (value, colour))


def _wrapped(text: Text, screen: Console, most: int) -> list[Text]:
    if most == 1:
        text.truncate(screen.width, overflow="ellipsis")
    lines = list(text.wrap(screen, screen.width))
    if len(lines) > most:
        lines[most - 1].append(" " * screen.width)
        lines[most - 1].truncate(screen.width, overflow="ellipsis")
    return lines[:most]


def _bar(spent: float, reserved: float, limit: float, width: int) -> Text:
    used, taken = (round(width * min(amount / (limit or 1), 1)) for amount in (spent, spent + reserved))
    return style.text(("█" * used, "green"), ("▒" * (taken - used), "yellow"), ("░" * (width - taken), "dim"))
