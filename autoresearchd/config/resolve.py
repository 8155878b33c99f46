"""Defaults that depend on other keys, and rules that span several."""

import os
import re
from pathlib import Path

from msgspec import structs

from autoresearchd.config import codex_home, values
from autoresearchd.config.document import Problem
from autoresearchd.config.schema import Agent, Config, Organization, Project
from autoresearchd.state import environment

# A key must not cross a network in the clear.
_ADDRESS = r"(https://(\w[\w.-]*|\[[\da-f:]+\])|http://(localhost|127(\.\d+){3}|\[::1\]))(:\d{1,5})?(/[^\s?#]*)?"


def resolve(config: Config, written: set[str], folder: Path) -> None:
    """Complete `config` in place. `written` holds the keys that the user set; relative paths start at `folder`."""
    if config.budget.organization:
        _check_organization(config.budget.organization)
    protect_keys(config)
    names: dict[str, int] = {}
    for index, project in enumerate(config.projects):
        key = f"projects[{index}]"
        _resolve_places(project, key, folder)
        _resolve_metric(project, key)
        project.agent = _resolve_agent(config.agent, project.agent, f"{key}.agent", written)
        _resolve_sweep(project, key, written)
        _resolve_mode(project, key, has_metric=f"{key}.metric" in written)
        if project.auto_advance and not project.watch:
            raise Problem(f"{key}.auto_advance", "acts on what watching finds; remove it, or `watch: false`")
        first = names.setdefault(project.name.casefold(), index)  # Names are folders, and some disks ignore case.
        if first != index:
            raise Problem(f"{key}.name", f"projects[{first}] is also called {project.name!r}; give one a `name:`")
    if not all(agent.kind == "sweep" for agent in [each.agent for each in config.projects] or [config.agent]):
        _check_gate(config)


def protect_keys(config: Config) -> None:
    """Every process that starts others must call this for the config that it works from."""
    if config.budget.organization:
        environment.add_admin_key(config.budget.organization.admin_key_env)
    if "codex" in (config.agent.kind, *(project.agent.kind for project in config.projects)):
        environment.KEYS.update(codex_home.key_variables())


def _check_gate(config: Config) -> None:
    threshold, never = config.token_threshold, "so no experiment could ever start"
    for key in ("context_remaining_pct", "quota_remaining_pct"):
        if getattr(threshold, key) == 100:
            raise Problem(f"token_threshold.{key}", f"more than 100% is never left, {never}; lower it")
    caps = {"budget.daily_usd": config.daily_usd}
    if config.budget.organization:
        caps["budget.organization.monthly_usd"] = config.budget.organization.monthly_usd
    for name, cap in caps.items():
        for key, least, enough in (
            ("token_threshold.api_budget_usd", threshold.api_budget_usd, cap > threshold.api_budget_usd),
            ("budget.experiment_usd", config.budget.experiment_usd, cap >= config.budget.experiment_usd),
        ):
            if not enough:
                raise Problem(name, f"is ${cap:.2f} and {key} ${least:.2f}, {never}; raise it")


def _check_organization(organization: Organization) -> None:
    """The values are not shown, as a key may have been pasted into either."""
    if not organization.admin_key_env.isidentifier():
        wanted = "expected the name of the variable that holds the key, such as ANTHROPIC_ADMIN_KEY"
        raise Problem("budget.organization.admin_key_env", wanted)
    if not re.fullmatch(_ADDRESS, organization.base_url):
        raise Problem("budget.organization.base_url", "expected an https:// address, or http:// on this machine")


def _resolve_places(project: Project, key: str, folder: Path) -> None:
    project.path = os.path.normpath(folder / project.path)
    here = Path(project.path)
    project.writable = [os.path.normpath(here / path) for path in project.writable]
    if project.worktree_dir:
        project.worktree_dir = os.path.normpath(here / project.worktree_dir)
    if not project.name:
        try:
            project.name = "claude-config" if project.is_claude_config else values.name(here.name)
        except ValueError:
            raise Problem(f"{key}.path", "this folder's name cannot name a project; add a `name:`") from None


def _resolve_metric(project: Project, key: str) -> None:
    metric = project.metric
    if metric.direction is None and not metric.is_wall_time:
        raise Problem(f"{key}.metric.direction", "is missing; say whether `lower` or `higher` is better")
    metric.direction = project.direction
    if metric.min_effect is None:
        metric.min_effect = 0.01 if metric.is_wall_time else 0.0
    if metric.bounds is not None and (len(metric.bounds) != 2 or metric.bounds[0] > metric.bounds[1]):
        raise Problem(f"{key}.metric.bounds", "expected [low, high]")


def _resolve_mode(project: Project, key: str, *, has_metric: bool) -> None:
    project.mode = project.mode or ("improve" if project.benchmarks or has_metric else "judge")
    improve = project.mode == "improve"
    if improve and not project.measured:
        raise Problem(f"{key}.benchmarks", "there is nothing to measure; add `benchmarks` or `metric.command`")
    project.merge = project.merge or ("auto" if improve else "review")
    if project.critic is None:
        project.critic = improve and not has_metric
    if improve and not project.goal:
        subject = "the wall time of the measured commands" if project.metric.is_wall_time else project.metric.label
        project.goal = f"Make {subject} {project.direction}, without changing what the code does for its users."


def _resolve_agent(shared: Agent, own: Agent, key: str, written: set[str]) -> Agent:
    """A project's keys override the top level's. A command or model meant for another kind is not inherited."""
    changes = {name: getattr(own, name) for name in own.__struct_fields__ if f"{key}.{name}" in written}
    agent = structs.replace(shared if changes.get("kind", shared.kind) == shared.kind else Agent(), **changes)
    if agent.kind == "command" and not agent.command:
        raise Problem(f"{key if changes else 'agent'}.command", "is missing; `kind: command` needs the command to run")
    return agent


def _resolve_sweep(project: Project, key: str, written: set[str]) -> None:
    parameters = project.agent.parameters
    place = f"{key}.agent.parameters" if f"{key}.agent" in written else "agent.parameters"
    if not project.is_sweep:
        if parameters:
            raise Problem(place, "are only for `kind: sweep`; set that, or remove them")
        return
    if not parameters:
        raise Problem(place, "is missing; `kind: sweep` needs a list of `file`, `pattern` and `values`")
    if project.critic:
        raise Problem(f"{key}.critic", "needs a model, and `kind: sweep` has none; remove it")
    for index, parameter in enumerate(parameters):
        if not parameter.values or any("\n" in value for value in parameter.values):
            raise Problem(f"{place}[{index}].values", "expected a list of values on one line each, such as [1, 2, 4]")
        if len(parameter.values) == 1 and "," in parameter.values[0]:
            raise Problem(f"{place}[{index}].values", "is a single value; put brackets around a list: [1, 2, 4]")
    named = ["/" + re.sub(r"[][*?\\]", r"\\\g<0>", parameter.file) for parameter in parameters]
    project.unfrozen = list(dict.fromkeys(project.unfrozen + named))
    project.critic, project.rework = False, 0
