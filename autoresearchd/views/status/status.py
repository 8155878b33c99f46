"""What is going on, and why. It needs only files, so it works when everything else is dead."""

from msgspec import Struct

from autoresearchd.agents.claude import confinement
from autoresearchd.base import live, locks, switch
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Config
from autoresearchd.gate import context, gate, organization
from autoresearchd.log.fold.history import History
from autoresearchd.log.log import Log
from autoresearchd.views.status import spending
from autoresearchd.views.status.needs import Need
from autoresearchd.views.status.project import ProjectStatus, status_of
from autoresearchd.workspace import remains, sandbox

_COST_REPORT_SECONDS = 3


class Daemon(Struct):
    running: bool
    pid: int | None
    off: bool
    session: bool


class Gate(Struct):
    open: bool
    reasons: list[str]


class Today(Struct):
    experiments: int
    won: int
    success_rate: float | None  # Errors say nothing about an idea, and do not count.


class Status(Struct):
    daemon: Daemon
    gate: Gate
    budget: spending.Money
    billing: spending.Payment | None
    quota: list[spending.Window]
    context_remaining_pct: float
    today: Today
    sandbox: bool
    config_error: str | None
    warnings: list[str]
    projects: list[ProjectStatus]

    @property
    def uses_subscription(self) -> bool:
        return self.billing in (spending.Payment.SUBSCRIPTION, spending.Payment.MIXED)


def gather(config: Config, log: Log, config_error: str | None = None) -> Status:
    """Collect all that `status` shows, but for what takes git or the transcripts: see `inquiry.py`."""
    history = log.history()
    daemon = live.of_holder(locks.DAEMON)
    has_daemon = daemon is not None
    if daemon is None:
        # Nothing else keeps the cost report fresh. It is still read at most once a minute.
        organization.refresh(config, _COST_REPORT_SECONDS)
        daemon = {}
    sandbox_problem = sandbox.problem() if config.sandbox else None
    warnings = [daemon.get("problem"), log.damage(), *_confinement_warnings(config, sandbox_problem)]
    warnings += [remains.describe(left) for project in config.projects if (left := remains.of(project.name))]
    return Status(
        daemon=Daemon(has_daemon, daemon.get("pid"), off=switch.is_off(), session=bool(daemon.get("session"))),
        gate=_gate(config, history),
        budget=spending.money(config, history),
        billing=spending.payment(config),
        quota=spending.windows(),
        context_remaining_pct=context.remaining_pct(),
        today=_today(history),
        sandbox=bool(config.sandbox) and not sandbox_problem,
        config_error=config_error or daemon.get("config_error"),
        warnings=[warning for warning in warnings if warning],
        projects=[status_of(project, config, history, has_daemon=has_daemon) for project in config.projects],
    )


def needs_in_order(status: Status) -> list[Need]:
    """List what all the projects need from the user, the most pressing first."""
    needs = []
    for project in status.projects:
        needs += project.needs
    return sorted(needs, key=lambda need: need.rank)


def _gate(config: Config, history: History) -> Gate:
    reasons = []
    if switch.is_off():
        reasons.append("off switch: set by `autoresearchd stop`; `autoresearchd start` clears it")
    reasons += gate.reasons(config, history)
    return Gate(open=not reasons, reasons=reasons)


def _today(history: History) -> Today:
    day = history.today()
    judged = day.experiments - day.errors
    if not judged:
        return Today(day.experiments, day.won, success_rate=None)
    return Today(day.experiments, day.won, success_rate=day.won / judged)


def _confinement_warnings(config: Config, sandbox_problem: str | None) -> list[str]:
    warnings = []
    if sandbox_problem:
        warnings.append(f"commands run unconfined: {sandbox_problem}")
    if any(project.agent.kind == AgentKind.CLAUDE for project in config.projects):
        bash_problem = confinement.bash_problem(config.sandbox)
        if bash_problem:
            warnings.append(f"Claude Code's Bash is limited to each project's own commands: {bash_problem}")
    return warnings
