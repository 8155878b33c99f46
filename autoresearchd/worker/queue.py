"""Taking turns. Without this, whoever has just given money back would be the first to reserve it again."""

import time

from autoresearchd.base import locks
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import budget, gate, organization
from autoresearchd.log.fold.history import History, Past
from autoresearchd.worker import halts

_LONGEST_BACK_OFF = 30 * 60


def reasons(config: Config, history: History, project: Project) -> list[str]:
    """Why a worker of the daemon's should wait, though its gate is open."""
    return _back_off(config, history.of(project.name)) or _others_first(config, history, project)


def _back_off(config: Config, past: Past) -> list[str]:
    """After an agent's failure, wait twice as long as after the one before."""
    if not (failures := past.agent_failures()):
        return []
    until = failures[0].time.timestamp() + min(config.poll_seconds * 2 ** len(failures), _LONGEST_BACK_OFF)
    cause, when = failures[0].detail.split("\n")[0], time.strftime("%H:%M:%S", time.localtime(until))
    return [f"trying again at {when}, after: {cause}"] if time.time() < until else []


def _others_first(config: Config, history: History, project: Project) -> list[str]:
    """Is what remains needed by others, whose last turn was longer ago?"""
    pots = [
        organization.month(config, history),
        budget.today(config, history) if budget.applies_to(config, project.agent) else None,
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
    """Nobody waits for a project that has no worker, or that is backing off."""
    past = history.of(project.name)
    if past.open or not gate.is_paid(project.agent) or _back_off(config, past) or halts.halt(project, past):
        return False
    return locks.is_held(locks.of_project(project.name)) and not gate.reasons(config, history, project)
