"""The gate as a whole: every reason not to start an experiment."""

from collections.abc import Iterator
from contextlib import contextmanager

from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Agent, Config, Project
from autoresearchd.gate import budget, clock, context, organization, quota
from autoresearchd.log.fold.history import History
from autoresearchd.log.log import Log


class Closed(Exception):
    def __init__(self, reasons: list[str]) -> None:
        super().__init__("; ".join(reasons))


def reasons(config: Config, history: History, project: Project | None = None) -> list[str]:
    """Why `project` may not start an experiment now, or without one, why none may. Empty if the gate is open.

    It reads only files. `organization.refresh` brings the cost report up to date.
    """
    if project:
        return _reasons(config, history, project.agent)
    found = []
    for agent in agents(config):
        closed = _reasons(config, history, agent)
        if not closed:
            return []
        found += closed
    return list(dict.fromkeys(found))


def is_out_of_money(config: Config, history: History, agent: Agent) -> bool:
    if not is_paid(agent):
        return False
    return bool(budget.reasons(config, history, agent)) or organization.is_used_up(config, history)


def agents(config: Config) -> list[Agent]:
    """The different agents that the config's projects use."""
    different: list[Agent] = []
    for project in config.projects:
        if project.agent not in different:
            different.append(project.agent)
    return different or [config.agent]


def is_paid(agent: Agent) -> bool:
    return agent.kind != AgentKind.SWEEP


def require_open(config: Config, log: Log, project: Project) -> None:
    if is_paid(project.agent):
        organization.refresh(config)
    if closed := reasons(config, log.history(), project):
        raise Closed(closed)


@contextmanager
def passing(config: Config, log: Log, project: Project) -> Iterator[None]:
    """Check the gate and hold the log, so that the caller can reserve money that nobody else has counted on."""
    require_open(config, log, project)  # This may use the network, which must not happen under the log's lock.
    with log.exclusive() as history:
        if closed := reasons(config, history, project):
            raise Closed(closed)
        yield


@contextmanager
def passing_by_hand(config: Config, log: Log, project: Project, *, pays: bool) -> Iterator[None]:
    """The same for an experiment that a person drives. Only money binds it, and only if its verdict `pays` a model."""
    if pays:
        organization.refresh(config)
        if used_up := quota.why_used_up(project.agent):
            raise Closed([used_up])
    with log.exclusive() as history:
        if pays and (closed := _money_reasons(config, history, project.agent)):
            raise Closed(closed)
        yield


def _reasons(config: Config, history: History, agent: Agent) -> list[str]:
    if not is_paid(agent):
        return clock.reasons(config)
    return [
        *_money_reasons(config, history, agent),
        *quota.reasons(config, agent),
        *context.reasons(config),
        *clock.reasons(config),
    ]


def _money_reasons(config: Config, history: History, agent: Agent) -> list[str]:
    return budget.reasons(config, history, agent) + organization.reasons(config, history)
