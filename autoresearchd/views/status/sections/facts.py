"""The lines at the top of `status`: the daemon, the gate, the money and today's counts."""

from collections.abc import Iterator

from autoresearchd.base.text import count
from autoresearchd.gate import clock
from autoresearchd.views.status.screen import Line
from autoresearchd.views.status.spending import Money, Payment, Window
from autoresearchd.views.status.status import Daemon, Gate, Status, Today

_LABEL_WIDTH = 9
_PAYMENTS = {
    Payment.SUBSCRIPTION: "subscription: dollars are list prices that nobody pays, and the quota is the real limit",
    Payment.API: "API key: every token is paid for",
    Payment.MIXED: "subscription for some projects, API key for others",
}


def lines(status: Status) -> list[Line]:
    facts = [_fact("Daemon", _daemon(status.daemon))]
    facts += _gate(status.gate)
    facts += _spending(status)
    facts.append(_fact("Today", _today(status.today)))
    if status.config_error:
        facts.append(_fact("Config", f"{status.config_error} The last good config stays in force.", "red"))
    facts += [_fact("Warning", warning, "yellow") for warning in status.warnings]
    if not status.projects:
        facts.append(_fact("Projects", "none yet; add one with `autoresearchd init`"))
    return facts


def _fact(label: str, value: str, colour: str = "") -> Line:
    return Line((label.ljust(_LABEL_WIDTH), "bold"), (value, colour))


def _daemon(daemon: Daemon) -> str:
    if not daemon.running:
        return "not running. Start it with `autoresearchd start`"
    if daemon.session:
        return f"running (pid {daemon.pid}). Watch it with `autoresearchd attach`"
    return f"running (pid {daemon.pid})"


def _gate(gate: Gate) -> list[Line]:
    if gate.open:
        return [_fact("Gate", "open")]
    return [_fact("Gate", f"closed. {reason}") for reason in gate.reasons]


def _spending(status: Status) -> Iterator[Line]:
    if status.billing:
        yield _fact("Billing", _PAYMENTS[status.billing])
    if status.uses_subscription:
        yield from _quota(status.quota)
    yield _fact("Budget", _budget(status.budget))
    if month := status.budget.organization:
        spent = f"${month.spent_usd:.2f} spent by the organization"
        yield _fact("Month", f"{spent}, ${month.remaining_usd:.2f} left of ${month.limit_usd:.2f}")
    if status.context_remaining_pct < 100:
        yield _fact("Context", f"{status.context_remaining_pct:g}% left in your Claude Code session")


def _quota(windows: list[Window]) -> Iterator[Line]:
    if not windows:
        yield _fact("Quota", "not known yet, so the daily cap applies")
    for window in windows:
        resets = clock.at(window.resets_at.timestamp())
        yield _fact("Quota", f"{window.remaining_pct:.3g}% of the {window.label} window left, resets {resets}")


def _budget(budget: Money) -> str:
    spent = f"${budget.spent_usd:.2f} spent, ${budget.reserved_usd:.2f} reserved"
    if not budget.applies:
        return f"{spent} today; no daily cap unless you set budget.daily_usd"
    return f"{spent}, ${budget.remaining_usd:.2f} left of ${budget.limit_usd:.2f} today"


def _today(today: Today) -> str:
    text = count(today.experiments, "experiment")
    if today.success_rate is not None:
        text += f", {today.won} won ({today.success_rate:.0%})"
    return text
