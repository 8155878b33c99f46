"""Defaults that depend on other keys, and rules that span several."""

import os
import re
from pathlib import Path

from msgspec import structs

from autoresearchd.base import environment
from autoresearchd.config import codex_home, modes, values
from autoresearchd.config.document import Problem
from autoresearchd.config.schema import Agent, Config, Organization, Project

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
        project.notify = project.notify or config.notify
        modes.resolve(project, key, written)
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
    project.study_data = [os.path.normpath(here / path) for path in project.study_data]
    for case in project.cases:
        case.folder = os.path.normpath(here / case.folder)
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
        metric.min_effect = 0.01 if metric.is_wall_time and not project.cases else 0.0
    if metric.bounds is not None and (len(metric.bounds) != 2 or metric.bounds[0] > metric.bounds[1]):
        raise Problem(f"{key}.metric.bounds", "expected [low, high]")


def _resolve_agent(shared: Agent, own: Agent, key: str, written: set[str]) -> Agent:
    """A project's keys override the top level's. A command or model meant for another kind is not inherited."""
    changes = {name: getattr(own, name) for name in own.__struct_fields__ if f"{key}.{name}" in written}
    agent = structs.replace(shared if changes.get("kind", shared.kind) == shared.kind else Agent(), **changes)
    if agent.kind == "command" and not agent.command:
        raise Problem(f"{key if changes else 'agent'}.command", "is missing; `kind: command` needs the command to run")
    return agent
