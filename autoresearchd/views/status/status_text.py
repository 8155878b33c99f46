"""`status` for people, on one screen."""

import math

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from autoresearchd.base.text import count, one_line
from autoresearchd.claude_code import subscription
from autoresearchd.gate import clock
from autoresearchd.log import rows, wording
from autoresearchd.views import style
from autoresearchd.views.status.needs import Need
from autoresearchd.views.status.status import ProjectStatus, Status, in_order

_IN_FULL = 2  # Projects. With more, each gets one line.
_AT_LEAST = 5  # Lines of the table, however small the screen.
_EVIDENCE_LINES = 7
ON_PLAN = ("subscription", "mixed")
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
    if not status.projects:
        return [*lines, _fact("Projects", "none yet; add one with `autoresearchd init`")]
    screen, in_full = style.console(), len(status.projects) <= _IN_FULL
    width = screen.width if screen.is_terminal and not in_full else None
    room = screen.height - 3 - _height(lines, screen) if width else math.inf
    waiting = _needs(in_order(status), screen, width, room - min(len(status.projects), _AT_LEAST), in_full=in_full)
    room -= _height(waiting, screen)
    shown = status.projects
    if width and len(shown) > max(room, _AT_LEAST):
        shown = busiest(shown, int(max(room, _AT_LEAST)) - 1)
        rest = f"and {len(status.projects) - len(shown)} more: `autoresearchd status | cat` lists all"
        waiting.insert(0, style.text((rest, "dim")))
    return lines + _table(shown, width, in_full=in_full) + waiting


def busiest(projects: list[ProjectStatus], most: int) -> list[ProjectStatus]:
    chosen = sorted(projects, key=lambda each: (each.state in ("done", "idle", "paused"), not each.unpushed))[:most]
    return [each for each in projects if each in chosen]


def gain(project: ProjectStatus) -> str:
    """An estimate is marked with a tilde, and has no more digits than it deserves."""
    if project.gain is None:
        return ""
    is_round = not project.gain_is_measured and 0.1 <= abs(project.gain) < 10
    return "~" * (not project.gain_is_measured) + (
        f"{project.gain:+.0%}" if is_round else wording.short_percent(project.gain)
    )


def suggestion(row: rows.Suggestion | None) -> list[Text]:
    """The finding, and beneath it the evidence."""
    if row is None:
        return []
    return [style.text(("Worth another look: ", "yellow"), row.detail.split("\n")[0]), *_evidence(row.detail)]


def _table(projects: list[ProjectStatus], width: int | None, *, in_full: bool) -> list[Text]:
    longest = max(cell_len(name) for name in ["Project", *(each.name for each in projects)])
    names = min(longest, width // 4) if width else longest
    lines = [
        Text(),
        style.text((f"{'Project':<{names}}  {'State':<9} {'Kept':>6} {'Unpushed':>8} {'Gain':>7} {'Cost':>7}", "dim")),
    ]
    for project in projects:
        tally, unpushed = f"{project.kept}/{project.experiments}", project.unpushed or ""
        numbers = f" {tally:>6} {unpushed:>8} {gain(project):>7} {f'${project.spent_usd:.2f}':>7}"
        line = style.text((style.cell(project.name, names), "bold"), "  ", style.coloured(project.state, 9), numbers)
        if in_full:
            lines += [line, *(style.text("  ", each) for each in _details(project))]
        else:
            line.append(style.text("  ", one_line(project.caveat or project.course or _latest(project))))
            lines.append(_cut(line, width))
    return lines


def _latest(project: ProjectStatus) -> str:
    is_telling = project.detail and project.state not in ("blocked", "stuck", "done")
    if project.held and not is_telling:
        return f"holds: {project.held[-1].description}"
    return project.detail if is_telling or not project.wins else f"won: {project.wins[-1].description}"


def _details(project: ProjectStatus) -> list[str]:
    lines = [project.caveat] * (not project.summary)
    if project.state not in ("blocked", "stuck"):  # Those are among the needs.
        lines += [project.detail.split("\n")[0], *project.summary.splitlines()]
    for win in project.wins:
        lines.append(
            f"won #{win.id}: {win.description}" + ("" if win.gain is None else f" ({wording.percent(win.gain)})")
        )
    lines += [
        project.course and f"{project.course}; the agent is told to change course",
        f"since it was done: {project.trend}" if project.trend else "",
        f"steering: {one_line('; '.join(project.steering))}" if project.steering else "",
        f"{count(project.ideas, 'idea')} waiting" if project.ideas else "",
        "remembers imported runs, which are unverified: see `autoresearchd wiki`" * project.has_imports,
        f"next: {project.command}" if project.command and project.state not in ("blocked", "stuck") else "",
    ]
    return [line for line in lines if line]


def _needs(needs: list[Need], screen: Console, width: int | None, room: float, *, in_full: bool) -> list[Text]:
    lines = [Text(), style.text(("Needs you", "bold"))] * bool(needs)
    for index, need in enumerate(needs):
        more = _need(need, width, in_full=in_full)
        if index and _height(lines + more, screen) + (need is not needs[-1]) > room:
            return [*lines, style.text((f"  and {len(needs) - index} more: see `autoresearchd report`", "yellow"))]
        lines += more
    return lines


def _height(lines: list[Text], screen: Console) -> int:
    return sum(len(line.wrap(screen, screen.width)) for line in lines)


def _need(need: Need, width: int | None, *, in_full: bool) -> list[Text]:
    subject = style.text((f"  {need.project} {need.brief}", style.COLOURS.get(need.kind, "yellow")), ": ")
    first, command = need.detail.split("\n")[0], style.text((need.command, "bold"))
    if in_full:
        return [
            subject + style.text(first),
            *_evidence(need.detail),
            *([Text("    next: ") + command] if need.command else []),
        ]
    if need.kind in ("held", "findings", "stuck"):  # The command says enough.
        return [subject + command]
    return [_cut(subject + style.text(first), width), *([Text("    ") + command] if need.command else [])]


def _evidence(detail: str) -> list[Text]:
    return [style.text("    ", line) for line in detail.split("\n")[1:] if line][-_EVIDENCE_LINES:]


def _cut(line: Text, width: int | None) -> Text:
    line.rstrip()
    if width:
        line.truncate(width, overflow="ellipsis")
    return line


def _fact(label: str, value: str, colour: str = "") -> Text:
    return style.text((f"{label:<9}", "bold"), (value, colour))


def _daemon(status: Status) -> str:
    daemon = status.daemon
    if not daemon.running:
        return "not running. Start it with `autoresearchd start`"
    return f"running (pid {daemon.pid})" + (". Watch it with `autoresearchd attach`" if daemon.session else "")


def _spending(status: Status) -> list[Text]:
    lines = [_fact("Billing", _BILLING[status.billing])] if status.billing else []
    if status.billing in ON_PLAN:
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
        f"{each.remaining_pct:.3g}% of the {subscription.WINDOWS[each.window]} window left, "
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
