"""Taking turns. Without this, whoever has just given money back would be the first to reserve it again."""

from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import budget, gate, organization
from autoresearchd.ledger import standing
from autoresearchd.ledger.history import History
from autoresearchd.state import locks


def reasons(config: Config, history: History, project: Project) -> list[str]:
    """For a project whose gate is open: is what remains needed by others, whose last turn was longer ago?"""
    pots = [
        organization.month(config, history),
        budget.today(config, history) if budget.binds(config, project.agent) else None,
    ]
    remaining = min((pot.remaining_usd for pot in pots if pot), default=float("inf"))
    mine = history.of(project.name).turn
    ahead = [each for each in config.projects if history.of(each.name).turn < mine]

    def is_short(others: int) -> bool:
        return bool(budget.shortfall(config, round(remaining - others * config.budget.experiment_usd, budget.DIGITS)))

    if gate.is_paid(project.agent) and is_short(len(ahead)):
        for others, other in enumerate((each for each in ahead if _is_ready(config, history, each)), 1):
            if is_short(others):
                return [f"turn: what is left of the budget goes to {other.name} first"]
    return []


def _is_ready(config: Config, history: History, project: Project) -> bool:
    """Nobody waits for a project that has no worker, or whose agent has just failed."""
    past = history.of(project.name)
    if past.open or not gate.is_paid(project.agent) or past.agent_failures() or standing.halt(project, past):
        return False
    return locks.is_held(locks.of_project(project.name)) and not gate.reasons(config, history, project)
