"""Defaults that depend on other keys, and rules that span several."""

import os
from pathlib import Path
from typing import Any

from msgspec import structs

from autoresearchd.config import values
from autoresearchd.config.api_keys import protect_keys
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.problem import Problem
from autoresearchd.config.resolving import modes, spending
from autoresearchd.config.schema import Agent, Config, Project
from autoresearchd.stats.comparison import Direction

_USUAL_MIN_EFFECT = 0.01


def resolve(config: Config, written: set[str], folder: Path) -> None:
    """Complete `config` in place. `written` holds the keys that the user set; relative paths start at `folder`."""
    if config.budget.organization:
        spending.check_organization(config.budget.organization)
    protect_keys(config)
    index_by_name: dict[str, int] = {}
    for index, project in enumerate(config.projects):
        place = f"projects[{index}]"
        _resolve_paths(project, folder)
        project.name = project.name or _default_name(project, place)
        project.agent = _resolve_agent(config.agent, project.agent, f"{place}.agent", written)
        _resolve_metric(project, place)
        project.notify = project.notify or config.notify
        modes.resolve(project, place, written)
        _check_auto_advance(project, place)
        _check_transcripts(project, place)
        first = index_by_name.setdefault(project.name.casefold(), index)  # Names are folders; some disks ignore case.
        if first != index:
            raise Problem(f"{place}.name", f"projects[{first}] is also called {project.name!r}; give one a `name:`")
    spending.check_gate_can_open(config)


def _resolve_paths(project: Project, config_folder: Path) -> None:
    project.path = os.path.normpath(config_folder / project.path)

    def absolute(path: str) -> str:
        return os.path.normpath(Path(project.path, path))

    project.writable = [absolute(path) for path in project.writable]
    project.study_data = [absolute(path) for path in project.study_data]
    project.transcripts_except = [absolute(path) for path in project.transcripts_except]
    for case in project.cases:
        case.folder = absolute(case.folder)
    if project.worktree_dir:
        project.worktree_dir = absolute(project.worktree_dir)


def _default_name(project: Project, place: str) -> str:
    try:
        if project.is_claude_config:
            return "claude-config"
        return values.name(Path(project.path).name)
    except ValueError:
        raise Problem(f"{place}.path", "this folder's name cannot name a project; add a `name:`") from None


def _resolve_metric(project: Project, place: str) -> None:
    metric = project.metric
    if metric.is_suite and metric.is_one_number:
        raise Problem(f"{place}.metric.suite", "reads every benchmark, and a name or pattern only one; remove either")
    if metric.is_suite and metric.is_time and metric.direction == Direction.HIGHER:
        raise Problem(f"{place}.metric.direction", f"must be `lower`, as {metric.suite} is read as times; remove it")
    if metric.direction is None and not metric.is_time:
        raise Problem(f"{place}.metric.direction", "is missing; say whether `lower` or `higher` is better")
    # Not `project.direction`, which can depend on the agent. This goes into the digest of the evaluation.
    if project.cases:
        metric.direction = Direction.HIGHER
    metric.direction = metric.direction or Direction.LOWER
    if metric.min_effect is None:
        metric.min_effect = _default_min_effect(project)
    if metric.bounds is not None and not _is_range(metric.bounds):
        raise Problem(f"{place}.metric.bounds", "expected [low, high]")


def _default_min_effect(project: Project) -> float:
    if not project.metric.is_one_number and not project.cases:
        return _USUAL_MIN_EFFECT
    return 0.0


def _is_range(bounds: list[float]) -> bool:
    return len(bounds) == 2 and bounds[0] <= bounds[1]


def overlay(top_level: Agent, overrides: dict[str, Any]) -> Agent:
    """Lay a project's own keys over the top level's. A command or model meant for another kind is not inherited."""
    inherited = top_level
    if overrides.get("kind", top_level.kind) != top_level.kind:
        inherited = Agent()
    return structs.replace(inherited, **overrides)


def _resolve_agent(top_level: Agent, own: Agent, place: str, written: set[str]) -> Agent:
    overrides = {name: value for name, value in structs.asdict(own).items() if f"{place}.{name}" in written}
    agent = overlay(top_level, overrides)
    at_fault = place if overrides else "agent"
    if agent.kind == AgentKind.ACP and not (agent.command or "").strip():
        raise Problem(f"{at_fault}.command", "is missing; `kind: acp` needs one, such as `opencode acp`")
    if agent.kind == AgentKind.COMMAND and not agent.command:
        raise Problem(f"{at_fault}.command", "is missing; `kind: command` needs the command to run")
    return agent


def _check_auto_advance(project: Project, place: str) -> None:
    if project.auto_advance and not project.watch:
        raise Problem(f"{place}.auto_advance", "acts on what watching finds; remove it, or `watch: false`")


def _check_transcripts(project: Project, place: str) -> None:
    if project.transcripts is True and not project.may_learn_from_transcripts:
        raise Problem(f"{place}.transcripts", "is only for `~/.claude` in `mode: judge` with no `cases`; remove it")
    if project.transcripts_except and not project.is_claude_config:
        raise Problem(f"{place}.transcripts_except", "is only for `~/.claude`; move it to that project")
