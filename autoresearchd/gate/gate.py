"""The gate as a whole: every reason not to start, and the reservation that starts an experiment."""

from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import budget
from autoresearchd.ledger import rows
from autoresearchd.ledger.history import History
from autoresearchd.ledger.log import Ledger


class Closed(Exception):
    def __init__(self, reasons: list[str]) -> None:
        super().__init__("; ".join(reasons))


def reasons(config: Config, history: History, project: Project | None = None) -> list[str]:
    """Why `project` may not start an experiment now; without one, why none may. Empty if the gate is open."""
    return budget.reasons(config, history)


def require_open(config: Config, history: History, project: Project) -> None:
    if closed := reasons(config, history, project):
        raise Closed(closed)


def reserve(config: Config, ledger: Ledger, project: Project, base: str) -> rows.Start:
    """Give out an id and reserve the experiment's cap, under the lock that checked the budget."""
    with ledger.exclusive() as history:
        require_open(config, history, project)
        number, cap = history.of(project.name).last_id + 1, config.budget.experiment_usd
        start = rows.Start(project=project.name, id=number, path=project.path, base=base, reserved_usd=cap)
        ledger.append(start)
    return start
