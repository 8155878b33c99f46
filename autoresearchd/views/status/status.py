"""What is going on, and why. It needs only files, so it works when everything else is dead."""

from contextlib import suppress

from msgspec import Struct

from autoresearchd.agents.claude import confinement
from autoresearchd.base import live, locks, switch
from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import context, gate, organization
from autoresearchd.git import merges
from autoresearchd.git.repository import Repository, folder_problem
from autoresearchd.log import rows, summary
from autoresearchd.log.fold.dialogue import Question
from autoresearchd.log.fold.history import History
from autoresearchd.log.log import Log
from autoresearchd.log.situation import Situation, State
from autoresearchd.review import saved_total
from autoresearchd.views.status import needs, spending
from autoresearchd.worker import halts
from autoresearchd.workspace import sandbox

_REPORT_SECONDS = 3
_CURVE_POINTS, _WINS = 24, 3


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


class Held(Struct):
    id: int
    description: str
    detail: str
    basis: str


class Win(Struct):
    id: int
    description: str
    gain: float | None


class ProjectStatus(Struct):
    name: str
    state: str
    detail: str
    command: str
    experiments: int
    kept: int
    held: list[Held]
    mode: str
    caveat: str
    findings: int
    summary: str
    course: str
    steering: list[str]
    questions: list[Question]
    ideas: int
    has_imports: bool
    trend: str | None
    suggestion: rows.Suggestion | None
    spent_usd: float
    gain: float | None
    gain_is_measured: bool  # If not, it is the winners' own readings compounded, which runs high.
    curve: list[float]
    wins: list[Win]
    needs: list[needs.Need]
    unpushed: int | None = None  # Only `count_unpushed` fills it in, since that takes git.


class Status(Struct):
    daemon: Daemon
    gate: Gate
    budget: spending.Money
    billing: str | None
    quota: list[spending.Window]
    context_remaining_pct: float
    today: Today
    sandbox: bool
    config_error: str | None
    warnings: list[str]
    projects: list[ProjectStatus]


def gather(config: Config, log: Log, config_error: str | None = None) -> Status:
    history, daemon = log.history(), live.of_holder(locks.DAEMON)
    if daemon is None:  # Nothing else keeps the report fresh. It is still read at most once a minute.
        organization.refresh(config, _REPORT_SECONDS)
    about, day = daemon or {}, history.today()
    reasons = ["off switch: set by `autoresearchd stop`; `autoresearchd start` clears it"] if switch.is_off() else []
    reasons += gate.reasons(config, history)
    no_sandbox = sandbox.problem() if config.sandbox else None
    warnings = [about.get("problem"), log.damage(), no_sandbox and f"commands run unconfined: {no_sandbox}"]
    if any(project.agent.kind == "claude" for project in config.projects):
        cause = confinement.bash_problem(config.sandbox)
        warnings.append(cause and f"Claude Code's Bash is limited to each project's own commands: {cause}")
    judged = day.experiments - day.errors
    return Status(
        daemon=Daemon(daemon is not None, about.get("pid"), switch.is_off(), bool(about.get("session"))),
        gate=Gate(not reasons, reasons),
        budget=spending.money(config, history),
        billing=spending.billing(config),
        quota=spending.windows(),
        context_remaining_pct=context.remaining_pct(),
        today=Today(day.experiments, day.won, day.won / judged if judged else None),
        sandbox=bool(config.sandbox) and not no_sandbox,
        config_error=config_error or about.get("config_error"),
        warnings=[warning for warning in warnings if warning],
        projects=[_project(config, history, project, served=daemon is not None) for project in config.projects],
    )


def count_unpushed(config: Config, status: Status) -> None:
    """How many of each project's merges no remote has, as far as the last fetch or push can tell."""
    for project, shown in zip(config.projects, status.projects, strict=True):
        with suppress(Failure):
            shown.unpushed = _unpushed(project, shown.kept) if shown.kept else 0


def in_order(status: Status) -> list[needs.Need]:
    return sorted(
        (need for each in status.projects for need in each.needs), key=lambda need: needs.KINDS.index(need.kind)
    )


def _unpushed(project: Project, kept: int) -> int:
    repository = Repository(project.path)
    if not repository.has_remote():
        return kept
    branch = f"refs/heads/{repository.branch_of(project)}"
    return min(len(merges.among(repository, project.name, branch, "--not", "--remotes").on_branch), kept)


def _project(config: Config, history: History, project: Project, *, served: bool) -> ProjectStatus:
    past, now = history.of(project.name), _standing(config, history, project, served=served)
    held = [
        Held(row.id, row.description, needs.held_because(past, index), row.basis) for index, row in enumerate(past.held)
    ]
    kept = [Win(row.id, row.description, row.gain) for row in past.wins if row.status == "keep"]
    curve = saved_total.curve(project, past, _CURVE_POINTS)
    total = found.metric if past.wins and (found := saved_total.measured(project, past)) else None
    return ProjectStatus(
        name=project.name,
        state=now.state,
        detail=now.detail,
        command=now.command,
        experiments=past.experiments,
        kept=past.kept,
        held=held,
        mode=project.mode or "",
        caveat=summary.caveat(past, project),
        findings=len(past.findings.unresolved()),
        summary=now.summary,
        course="" if project.is_sweep or now.state == "done" else past.memory.course(),
        steering=past.dialogue.steering,
        questions=past.dialogue.questions,
        ideas=len(past.ideas.having("proposed")),
        has_imports=bool(past.imported),
        trend=past.watch.trend(),
        suggestion=past.watch.suggestion,
        spent_usd=round(past.spent_usd, 6),
        gain=total.gain if total else curve[-1] if curve else None,
        gain_is_measured=total is not None,
        curve=curve,
        wins=kept[-_WINS:],
        needs=list(needs.of(project, past, now)),
    )


def _standing(config: Config, history: History, project: Project, *, served: bool) -> Situation:
    worker = live.of_holder(locks.of_project(project.name)) or {}
    told = Situation(State(str(worker.get("state", "idle"))), str(worker.get("detail", "")))
    if told.state in ("editing", "measuring"):
        return told
    if halted := halts.halt(project, history.of(project.name)):
        return halted
    if problem := folder_problem(project.path):
        return Situation(State.BLOCKED, problem)
    if served and not switch.is_off() and (closed := gate.reasons(config, history, project)):
        return Situation(State.WAITING, "; ".join(closed))
    return told if told.state == "waiting" else Situation(State.IDLE)
