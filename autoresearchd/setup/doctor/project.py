"""`doctor`'s checks of one project. They spend nothing, and write nothing to the log."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import structs

from autoresearchd.agents import registry
from autoresearchd.agents.acp.agent import Acp
from autoresearchd.base.errors import Blocked, Failure
from autoresearchd.base.text import count, printable
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.baseline.baseline import require_same_repository
from autoresearchd.git.repository import folder_problem
from autoresearchd.log.fold.past import Past
from autoresearchd.log.log import Log
from autoresearchd.setup.doctor.baseline import check_baseline
from autoresearchd.setup.doctor.cap import check_cap
from autoresearchd.setup.doctor.claude import check_claude
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.setup.doctor.files import check_files
from autoresearchd.setup.doctor.price import check_price
from autoresearchd.setup.doctor.worktrees import check_remains, check_surroundings
from autoresearchd.worker import halts
from autoresearchd.worker.rehearsal import Rehearsal, rehearse
from autoresearchd.workspace.scope.survey import survey
from autoresearchd.workspace.workspace import Workspace


def of_project(config: Config, file: Path, project: Project, on_phase: Callable[[str], None]) -> Iterator[Diagnosis]:
    for diagnosis in _run_checks(config, file, project, on_phase):
        yield structs.replace(diagnosis, project=project.name, detail=printable(diagnosis.detail))


def _run_checks(config: Config, file: Path, project: Project, on_phase: Callable[[str], None]) -> Iterator[Diagnosis]:
    """Run the checks in order. An exception ends them, and is reported as a failure of the `current` one."""
    current = "project"
    try:
        if problem := folder_problem(project.path):
            raise Blocked(problem)
        with rehearse(config, file, project, on_phase) as rehearsal:
            workspace = Workspace(config, file, project)
            past = Log().past(project.name)
            commit = workspace.tip()
            require_same_repository(workspace, past.segment)
            yield from _check_agent(rehearsal)

            current = "frozen"
            files = survey(workspace.repository, project, commit)
            yield from check_files(workspace, files, commit, past.segment.unit)

            current = "baseline"
            yield from check_baseline(workspace, rehearsal, past.segment, files, commit)
            if project.has_metric:
                yield from check_cap(project, rehearsal.log.past.segment, config.budget.experiment_usd)
            yield from check_surroundings(workspace, rehearsal, commit)
            yield from check_remains(project, rehearsal)
            yield from _check_state(project, past)
    except Failure as failure:
        yield Diagnosis(current, Level.FAILURE, str(failure))
    except OSError as error:
        yield Diagnosis(current, Level.FAILURE, f"{error}. Check the path, its rights and the free space.")


def _check_agent(rehearsal: Rehearsal) -> Iterator[Diagnosis]:
    project = rehearsal.workspace.project
    try:
        rehearsal.mode.require_ready()
        if agent := registry.create(project):
            agent.check(rehearsal.workspace)
        description = _describe_agent(rehearsal.workspace)
    except Blocked as error:
        yield Diagnosis("agent", Level.FAILURE, str(error))
        return
    yield Diagnosis("agent", Level.OK, description)
    if project.agent.kind == AgentKind.CLAUDE:
        yield check_claude(project.agent)
    if project.agent.kind == AgentKind.CODEX:
        yield from check_price(project.agent)


def _describe_agent(workspace: Workspace) -> str:
    """Raises Blocked."""
    agent = workspace.project.agent
    if agent.kind == AgentKind.SWEEP:
        return f"a sweep; {count(len(agent.parameters), 'parameter')} found"
    if agent.kind == AgentKind.COMMAND:
        return "a command of yours, which was not run"
    if agent.kind == AgentKind.ACP:
        greeted = Acp(agent).greet(workspace)
        model = greeted.model or "its usual model"
        return f"{greeted.program or 'it'} opened a session with {model}; no request was made, so its key is untried"
    return f"{agent.kind} is installed and has a login or key; no request was made with it"


def _check_state(project: Project, past: Past) -> Iterator[Diagnosis]:
    """Warn of a halt that the user can end with a command."""
    halted = halts.halt(project, past)
    if halted and halted.command:
        yield Diagnosis("state", Level.WARNING, f"{halted.state}: {halted.detail}\nNext: {halted.command}")
