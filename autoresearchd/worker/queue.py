"""When a worker waits though its gate is open: after its agent has failed, and while it is another project's turn.

Without turns, whoever has just given money back would be the first to reserve it again.
"""

import math
import time

from autoresearchd.base import locks
from autoresearchd.base.text import headline
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import budget, gate, organization
from autoresearchd.log.fold.history import History
from autoresearchd.log.fold.past import Past
from autoresearchd.worker import halts

_LONGEST_BACK_OFF_SECONDS = 30 * 60


def reasons(config: Config, history: History, project: Project) -> list[str]:
    """Say why a worker of the daemon's should wait. The list is empty if it need not."""
    if backing_off := _back_off(config, history.of(project.name)):
        return [backing_off]
    if other := _first_in_turn(config, history, project):
        return [f"turn: what is left of the budget goes to {other.name} first"]
    return []


def _back_off(config: Config, past: Past) -> str | None:
    """Say until when a project waits after its agent has failed. Each failure in a row doubles the wait."""
    failures = past.agent_failures()
    if not failures:
        return None
    latest = failures[0]
    wait = min(config.poll_seconds * 2 ** len(failures), _LONGEST_BACK_OFF_SECONDS)
    until = latest.time.timestamp() + wait
    if time.time() >= until:
        return None
    when = time.strftime("%H:%M:%S", time.localtime(until))
    cause = headline(latest.detail)
    return f"trying again at {when}, after: {cause}"


def _first_in_turn(config: Config, history: History, project: Project) -> Project | None:
    """Find a project whose last turn was longer ago, and after whose next there is too little left for this one."""
    if not gate.is_paid(project.agent):
        return None
    remaining_usd = _remaining_usd(config, history, project)
    own_turn = history.of(project.name).turn
    ahead = [other for other in config.projects if history.of(other.name).turn < own_turn]
    if _is_enough(config, remaining_usd, after_experiments=len(ahead)):
        return None  # So nobody's gate need be asked.
    ready = 0
    for other in ahead:
        if _is_ready(config, history, other):
            ready += 1
            if not _is_enough(config, remaining_usd, after_experiments=ready):
                return other
    return None


def _remaining_usd(config: Config, history: History, project: Project) -> float:
    """Give what is left of the tightest budget that applies to the project."""
    remaining = math.inf
    if month := organization.month(config, history):
        remaining = month.remaining_usd
    if budget.applies_to(config, project.agent):
        remaining = min(remaining, budget.today(config, history).remaining_usd)
    return remaining


def _is_enough(config: Config, remaining_usd: float, *, after_experiments: int) -> bool:
    left = remaining_usd - after_experiments * config.budget.experiment_usd
    return not budget.shortfall(config, round(left, budget.DIGITS))


def _is_ready(config: Config, history: History, project: Project) -> bool:
    """Whether a project would start a paid experiment now. Nobody waits for one that would not."""
    past = history.of(project.name)
    if past.open or not gate.is_paid(project.agent):
        return False
    if _back_off(config, past) or halts.halt(project, past):
        return False
    has_worker = locks.is_held(locks.of_project(project.name))
    return has_worker and not gate.reasons(config, history, project)
