"""The part of `status` that is about one project."""

from msgspec import Struct

from autoresearchd.base import live, locks, switch
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import gate
from autoresearchd.git.repository import folder_problem
from autoresearchd.log import rows, summary
from autoresearchd.log.fold.dialogue import Question
from autoresearchd.log.fold.history import History
from autoresearchd.log.fold.past import Past
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Basis, IdeaStatus, Status
from autoresearchd.measure import smallest_gain
from autoresearchd.review import saved_total
from autoresearchd.views.status import needs
from autoresearchd.worker import halts
from autoresearchd.worker.retries import schedule

_CURVE_POINTS = 24
_MOST_WINS = 3


class Held(Struct):
    id: int
    description: str
    detail: str
    basis: Basis


class Win(Struct):
    id: int
    description: str
    gain: float | None


class ProjectStatus(Struct):
    name: str
    state: State
    detail: str
    command: str
    experiments: int
    kept: int
    held: list[Held]
    on_own_branch: list[int]  # Those of the kept that the user's branch does not have yet.
    set_aside: list[int]  # Recent winners that had to leave our branch when it followed the user's.
    undecided: list[int]  # Best first.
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
    smallest_gain: float | None  # That would show, at the noise last seen.
    curve: list[float]
    wins: list[Win]
    needs: list[needs.Need]
    # Only `inquiry.gather` fills these in, since they take git or the transcripts.
    unpushed: int | None = None
    follow_ups: list[str] = []


def status_of(project: Project, config: Config, history: History, *, has_daemon: bool) -> ProjectStatus:
    past = history.of(project.name)
    now = _situation(project, config, history, has_daemon=has_daemon)
    curve = saved_total.curve(project, past, _CURVE_POINTS)
    total = _measured_total(project, past)
    return ProjectStatus(
        name=project.name,
        state=now.state,
        detail=now.detail,
        command=now.command,
        experiments=past.experiments,
        kept=past.kept,
        held=[Held(row.id, row.description, needs.held_because(past, row), row.basis) for row in past.held],
        on_own_branch=list(past.on_own_branch),
        set_aside=[row.id for row in past.set_aside()],
        undecided=[each.id for each in schedule.undecided(project, past)],
        mode=project.mode or "",
        caveat=summary.caveat(past, project),
        findings=len(past.findings.unresolved()),
        summary=now.summary,
        course=_course(project, past, now),
        steering=past.dialogue.steering,
        questions=past.dialogue.questions,
        ideas=len(past.ideas.having(IdeaStatus.PROPOSED)),
        has_imports=bool(past.imported),
        trend=past.watch.trend(),
        suggestion=past.watch.suggestion,
        spent_usd=round(past.spent_usd, 6),
        gain=_gain(total, curve),
        gain_is_measured=total is not None,
        smallest_gain=_smallest_gain(project, past),
        curve=curve,
        wins=_latest_wins(past),
        needs=list(needs.of(project, past, now)),
    )


def _situation(project: Project, config: Config, history: History, *, has_daemon: bool) -> Situation:
    """Take a busy worker at its word. Otherwise, work out from the log and the gate what it would wait for."""
    reported = _reported_by_worker(project)
    if reported.state in (State.EDITING, State.MEASURING):
        return reported
    if halted := halts.halt(project, history.of(project.name)):
        return halted
    if problem := folder_problem(project.path):
        return Situation(State.BLOCKED, problem)
    if has_daemon and not switch.is_off():
        reasons = gate.reasons(config, history, project)
        if reasons:
            return Situation(State.WAITING, "; ".join(reasons))
    if reported.state == State.WAITING:
        return reported
    return Situation(State.IDLE)


def _reported_by_worker(project: Project) -> Situation:
    worker = live.of_holder(locks.of_project(project.name)) or {}
    state = str(worker.get("state", State.IDLE))
    detail = str(worker.get("detail", ""))
    return Situation(State(state), detail)


def _course(project: Project, past: Past, now: Situation) -> str:
    """Say why the agent is told to change course, if there is an agent to tell."""
    if not project.has_prompt or now.state == State.DONE:
        return ""
    return past.memory.reason_to_change_course()


def _smallest_gain(project: Project, past: Past) -> float | None:
    if not project.has_metric:
        return None
    return smallest_gain.of(project, past.segment)


def _measured_total(project: Project, past: Past) -> rows.Measurement | None:
    if not past.wins:
        return None
    total = saved_total.measured(project, past)
    if total is None:
        return None
    return total.metric


def _gain(total: rows.Measurement | None, curve: list[float]) -> float | None:
    if total:
        return total.gain
    if curve:
        return curve[-1]
    return None


def _latest_wins(past: Past) -> list[Win]:
    merged = [row for row in past.wins if row.status == Status.KEEP]
    return [Win(row.id, row.description, row.gain) for row in merged[-_MOST_WINS:]]
