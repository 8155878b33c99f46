"""`accept`, `reject` and `revert`: a request in the log, served here or by whoever is running the project."""

from autoresearchd.base import locks
from autoresearchd.base.errors import Failure
from autoresearchd.experiment import baseline
from autoresearchd.log import reader, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Action, Status
from autoresearchd.modes.choice import Modes
from autoresearchd.modes.judge import config_checks
from autoresearchd.worker import learning, recovery
from autoresearchd.worker.held.settling import Settler
from autoresearchd.worker.held.stack import HeldWinners, misplaced
from autoresearchd.workspace.workspace import Workspace

_PATIENCE = 10  # Seconds to wait for a worker that is between experiments.
_WANTED = {Action.ACCEPT: Status.KEEP, Action.REJECT: Status.REJECTED, Action.REVERT: Status.REVERTED}
_IN_WORDS = {Status.KEEP: "a merged experiment", Status.HELD: "a held winner"}


def ask_for(action: Action, number: int, workspace: Workspace, log: ProjectLog, progress: Progress) -> str:
    """Returns what came of it. Raises Failure if it cannot be done, or not yet."""
    baseline.require_same_repository(workspace, log.past.segment)
    with log.whole.exclusive():
        _require_possible(action, reader.find(log.name, number), workspace)
        log.append(rows.Request(project=log.name, id=number, action=action))

    def is_served() -> bool:
        return all(request.id != number for request in log.past.requests)

    obstacle = None
    try:
        obstacle = _serve_here(workspace, log, progress)
    except locks.Taken:
        if log.past.open or not locks.wait_until(is_served, _PATIENCE):
            return _left_to_worker(action, number, workspace)

    learning.publish(log, progress)
    if not is_served():
        raise Failure(f"Cannot {action} #{number} yet: {obstacle}. Run this again, or leave it to the next worker.")
    return _outcome(action, reader.find(log.name, number), obstacle, workspace)


def _require_possible(action: Action, row: rows.Experiment, workspace: Workspace) -> None:
    is_revert = action == Action.REVERT
    needed = Status.KEEP if is_revert else Status.HELD
    if row.status != needed:
        able = _IN_WORDS[needed]
        see = wording.command("log", workspace.project)
        raise Failure(f"#{row.id} is {row.status}, and only {able} can be {action}ed. See `{see}`.")
    problem = misplaced(workspace, row)
    if problem and is_revert:
        raise Failure(f"#{row.id} was merged into {row.branch}. Set `branch:` to that, or use `git revert` there.")
    if problem and action == Action.ACCEPT:
        raise Failure(f"{problem}.")


def _serve_here(workspace: Workspace, log: ProjectLog, progress: Progress) -> str | None:
    with recovery.claim(log.name, workspace.project, log.whole):
        held = HeldWinners(workspace, log, progress, Modes(workspace, log, progress))
        return Settler(workspace, log, held).settle(lands_unasked=False)


def _left_to_worker(action: Action, number: int, workspace: Workspace) -> str:
    noted = f"Noted. The worker of {workspace.project.name} will {action} #{number} as soon as it can."
    if action == Action.ACCEPT and (warning := config_checks.uncommitted(workspace.project, workspace.repository)):
        return f"{noted}\n{warning}"
    return noted


def _outcome(action: Action, row: rows.Experiment, obstacle: str | None, workspace: Workspace) -> str:
    if row.status != _WANTED[action]:
        cause = obstacle or row.detail or f"see `{wording.command('show', workspace.project, str(row.id))}`"
        raise Failure(f"Could not {action} #{row.id}, which is now {row.status} ({row.reason}): {cause}")
    if action == Action.ACCEPT:
        return f"#{row.id} is on {workspace.branch}."
    return f"#{row.id} is {row.status}."
