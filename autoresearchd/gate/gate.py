"""The gate as a whole: every reason not to start, and the reservation that starts an experiment."""

from autoresearchd.config.schema import Agent, Config, Project
from autoresearchd.gate import budget, clock, context, organization, quota
from autoresearchd.log import rows
from autoresearchd.log.fold.history import History, Past
from autoresearchd.log.log import Log
from autoresearchd.worker import halts


class Closed(Exception):
    def __init__(self, reasons: list[str]) -> None:
        super().__init__("; ".join(reasons))


def reasons(config: Config, history: History, project: Project | None = None) -> list[str]:
    """Why `project` may not start an experiment now; without one, why none may. Empty if the gate is open.

    It reads only files. `organization.refresh` brings the cost report up to date.
    """
    each = [_reasons(config, history, agent) for agent in ([project.agent] if project else agents(config))]
    return list(dict.fromkeys(reason for closed in each for reason in closed)) if all(each) else []


def agents(config: Config) -> list[Agent]:
    """The different agents that the config's projects use."""
    used = [project.agent for project in config.projects] or [config.agent]
    return [agent for index, agent in enumerate(used) if agent not in used[:index]]


def is_paid(agent: Agent) -> bool:
    return agent.kind != "sweep"


def require_open(config: Config, log: Log, project: Project) -> None:
    if is_paid(project.agent):
        organization.refresh(config)
    if closed := reasons(config, log.history(), project):
        raise Closed(closed)


def reserve(config: Config, log: Log, project: Project, base: str, repairs: int | None) -> rows.Start:
    """Give out an id and an idea, and reserve the experiment's cap, under the lock that checked the budget."""
    require_open(config, log, project)  # A baseline may have taken long enough for the cost report to be due.
    with log.exclusive() as history:
        if closed := reasons(config, history, project):
            raise Closed(closed)
        past = history.of(project.name)
        start = _start(config, project, past, base, pays=is_paid(project.agent))
        start.idea = None if repairs or past.watch.is_failing else halts.next_idea(project, past)
        start.repairs, start.review = repairs, halts.is_advancing(project, past)
        log.append(start)
    return start


def reserve_by_hand(
    config: Config, log: Log, project: Project, base: str, *, pays: bool, takes_idea: bool
) -> rows.Start:
    """For an experiment that a person drives. Only money binds it, and only if its verdict `pays` a model."""
    if pays:
        organization.refresh(config)
        if used_up := quota.used_up(project.agent):
            raise Closed([used_up])
    with log.exclusive() as history:
        if pays and (closed := _money_reasons(config, history, project.agent)):
            raise Closed(closed)
        past = history.of(project.name)
        start = _start(config, project, past, base, pays=pays)
        start.idea = halts.next_idea(project, past) if takes_idea else None
        log.append(start)
    return start


def _start(config: Config, project: Project, past: Past, base: str, *, pays: bool) -> rows.Start:
    cap = config.budget.experiment_usd if pays else 0.0
    return rows.Start(project=project.name, id=past.last_id + 1, path=project.path, base=base, reserved_usd=cap)


def _money_reasons(config: Config, history: History, agent: Agent) -> list[str]:
    return [*budget.reasons(config, history, agent), *organization.reasons(config, history)]


def _reasons(config: Config, history: History, agent: Agent) -> list[str]:
    if not is_paid(agent):
        return clock.reasons(config)
    return [
        *_money_reasons(config, history, agent),
        *quota.reasons(config, agent),
        *context.reasons(config),
        *clock.reasons(config),
    ]
