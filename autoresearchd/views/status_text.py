"""`status` for people: on a whole screen, and in the overview's narrow pane."""

import shlex

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from autoresearchd.gate import clock
from autoresearchd.ledger import rows
from autoresearchd.state import plan
from autoresearchd.state.text import count, one_line
from autoresearchd.views import style
from autoresearchd.views.status import ProjectStatus, Status

_NEEDS_USER = ("stuck", "blocked")
_ON_PLAN = ("subscription", "mixed")
_BILLING = {
    "subscription": "subscription: dollars are list prices that nobody pays, and the quota is the real limit",
    "api": "API key: every token is paid for",
    "mixed": "subscription for some projects, API key for others",
}


def full(status: Status) -> list[Text]:
    lines = [
        _fact("Daemon", _daemon(status)),
        *(_fact("Gate", reason) for reason in [f"closed. {each}" for each in status.gate.reasons] or ["open"]),
        *_spending(status),
        _fact("Today", _today(status)),
    ]
    if status.config_error:
        lines.append(_fact("Config", f"{status.config_error} The last good config stays in force.", "red"))
    lines += [_fact("Warning", warning, "yellow") for warning in status.warnings]
    width = max((len(project.name) for project in status.projects), default=0)
    lines.append(Text() if status.projects else _fact("Projects", "none yet; add one under `projects:` in the config"))
    for project in status.projects:
        lines += _project(project, width)
    return lines


def summary(status: Status, width: int) -> RenderableType:
    budget, rate = status.budget, status.today.success_rate
    parts: list[RenderableType] = [
        style.text((f"{project.name} is {project.state}: see its window", style.COLOURS[project.state]))
        for project in status.projects
        if project.state in _NEEDS_USER
    ]
    for project in status.projects:
        if project.questions:
            more = f" (and {len(project.questions) - 1} more)" * (len(project.questions) > 1)
            asked = f"{project.name} asks, in #{project.questions[-1].id}{more}: "
            parts.append(style.text((asked, "yellow"), one_line(project.questions[-1].text, 3 * width)))
        parts += [style.text(f"{project.name}: {project.caveat}")] * bool(project.caveat)
        if project.suggestion:
            parts.append(
                style.text(
                    (f"{project.name}: ", "yellow"), one_line(project.suggestion.detail.split("\n")[0], 2 * width)
                )
            )
    parts += [style.text((status.config_error, "red"))] if status.config_error else []
    parts += [style.text((reason, "yellow")) for reason in status.gate.reasons]
    parts += [Text()] if parts else []
    facts = _grid()
    facts.add_row("Experiments today", str(status.today.experiments))
    facts.add_row("Success rate", "-" if rate is None else f"{rate:.0%}")
    facts.add_row("Budget used", f"${budget.spent_usd:.2f}")
    facts.add_row("  reserved", f"${budget.reserved_usd:.2f}")
    facts.add_row("  daily cap", f"${budget.limit_usd:.2f}" if budget.applies else "none")
    for each in status.quota if status.billing in _ON_PLAN else []:
        facts.add_row(f"{plan.WINDOWS[each.window].capitalize()} quota left", f"{each.remaining_pct:.0f}%")
    projects = _grid()
    for project in status.projects:
        tally = f"  {project.kept}/{project.experiments} kept" if width >= 40 else ""
        projects.add_row(style.text(project.name), style.text(style.coloured(project.state), tally))
    return Group(*parts, facts, *([_bar(status, width)] if budget.applies else []), Text(), projects)


def suggestion(row: rows.Suggestion | None) -> list[Text]:
    """The finding, and beneath it the evidence."""
    finding, *evidence = row.detail.split("\n") if row else [""]
    lines = [
        style.text(("  worth another look: ", "yellow"), finding),
        *(style.text("    ", line) for line in evidence[-6:]),
    ]
    return lines if row else []


def _grid() -> Table:
    grid = Table.grid(expand=True, padding=(0, 1))
    grid.add_column(no_wrap=True, overflow="ellipsis", ratio=1)
    grid.add_column(no_wrap=True, justify="right")
    return grid


def _bar(status: Status, width: int) -> Text:
    budget = status.budget
    spent, taken = (
        round(width * min(amount / (budget.limit_usd or 1), 1))
        for amount in (budget.spent_usd, budget.spent_usd + budget.reserved_usd)
    )
    return style.text(("█" * spent, "green"), ("▒" * (taken - spent), "yellow"), ("░" * (width - taken), "dim"))


def _fact(label: str, value: str, colour: str = "") -> Text:
    return style.text((f"{label:<9}", "bold"), (value, colour))


def _daemon(status: Status) -> str:
    daemon = status.daemon
    if not daemon.running:
        return "not running. Start it with `autoresearchd start`"
    return f"running (pid {daemon.pid})" + (". Watch it with `autoresearchd attach`" if daemon.session else "")


def _spending(status: Status) -> list[Text]:
    lines = [_fact("Billing", _BILLING[status.billing])] if status.billing else []
    if status.billing in _ON_PLAN:
        lines += [_fact("Quota", text) for text in _quota(status) or ["not known yet, so the daily cap applies"]]
    lines.append(_fact("Budget", _budget(status)))
    if month := status.budget.organization:
        spent = f"${month.spent_usd:.2f} spent by the organization"
        lines.append(_fact("Month", f"{spent}, ${month.remaining_usd:.2f} left of ${month.limit_usd:.2f}"))
    if status.context_remaining_pct < 100:
        lines.append(_fact("Context", f"{status.context_remaining_pct:g}% left in your Claude Code session"))
    return lines


def _quota(status: Status) -> list[str]:
    return [
        f"{each.remaining_pct:.3g}% of the {plan.WINDOWS[each.window]} window left, "
        f"resets {clock.at(each.resets_at.timestamp())}"
        for each in status.quota
    ]


def _budget(status: Status) -> str:
    budget = status.budget
    spent = f"${budget.spent_usd:.2f} spent, ${budget.reserved_usd:.2f} reserved"
    if not budget.applies:
        return f"{spent} today; no daily cap unless you set budget.daily_usd"
    return f"{spent}, ${budget.remaining_usd:.2f} left of ${budget.limit_usd:.2f} today"


def _today(status: Status) -> str:
    rate = status.today.success_rate
    return f"{count(status.today.experiments, 'experiment')}" + (
        "" if rate is None else f", {status.today.won} won ({rate:.0%})"
    )


def _project(project: ProjectStatus, width: int) -> list[Text]:
    tally = f"{project.kept} kept of {project.experiments}" + (f", {len(project.held)} held" if project.held else "")
    tally += f", {count(project.ideas, 'idea')} waiting" if project.ideas else ""
    lines = [style.text((project.name.ljust(width), "bold"), "  ", style.coloured(project.state, 9), "  ", tally)]
    lines += [style.text("  ", (project.caveat, "bold"))] if project.caveat and not project.summary else []
    lines += [style.text("  ", line) for line in project.detail.split("\n")[:8] if line]
    lines += [style.text("  ", line) for line in project.summary.splitlines()]
    lines += [style.text("  ", (project.course, "yellow"), "; the agent is told to change course")] * bool(
        project.course
    )
    lines += [style.text("  since then: ", project.trend)] if project.trend else []
    lines += suggestion(project.suggestion)
    if project.findings:
        lines.append(
            style.text(
                f"  {count(project.findings, 'finding')}: ",
                (f"autoresearchd findings {shlex.quote(project.name)}", "bold"),
            )
        )
    if project.command:
        lines.append(style.text("  next: ", (project.command, "bold")))
    if project.held:
        first, top, name = project.held[0], project.held[-1], shlex.quote(project.name)
        basis = f" ({first.basis})" * (first.basis != "measured")
        lines.append(style.text(f"  held: #{first.id} {one_line(first.description)}{basis}: {first.detail}"))
        lines.append(style.text("  next: ", (f"autoresearchd show | accept | reject {name} {top.id}", "bold")))
    lines += [style.text("  steering: ", one_line("; ".join(project.steering)))] * bool(project.steering)
    lines += [style.text((f"  question {each.id}: ", "yellow"), each.text) for each in project.questions]
    if project.questions:
        command = f"autoresearchd answer {shlex.quote(project.name)} --question {project.questions[-1].id} TEXT"
        lines.append(style.text("  next: ", (command, "bold")))
    return lines
