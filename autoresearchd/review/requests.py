"""`accept`, `reject` and `revert`: a request in the log, served here or by whoever is running the project."""

from autoresearchd.base import locks
from autoresearchd.base.errors import Failure
from autoresearchd.experiment.baseline import baseline
from autoresearchd.log import reader, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Action, Status
from autoresearchd.modes.choice import Modes
from autoresearchd.modes.judge import config_checks
from autoresearchd.worker import learning, recovery
from autoresearchd.worker.winners import catching_up, reverting
from autoresearchd.worker.winners.settling import Settler
from autoresearchd.worker.winners.stack import misplaced
from autoresearchd.workspace.workspace import Workspace

_PATIENCE = 10  # Seconds to wait for a worker that is between experiments.
_WANTED = {Action.ACCEPT: Status.KEEP, Action.REJECT: Status.REJECTED, Action.REVERT: Status.REVERTED}
_APPLIES_TO = {
    Action.ACCEPT: "a held winner",
    Action.REJECT: "a held winner, or one on a branch of ours,",
    Action.REVERT: "a merged experiment",
}


def ask_for(action: Action, number: int, workspace: Workspace, log: ProjectLog, progress: Progress) -> str:
    """Returns what came of it. Raises Failure if it cannot be done, or not yet."""
    baseline.require_same_repository(workspace, log.past.segment)
    catching_up.catch_up_if_idle(workspace.project, workspace.repository, log)
    with log.whole.exclusive():
        _require_possible(action, reader.find(log.name, number), workspace)
        log.append(rows.Request(project=log.name, id=number, action=action))

    def is_served() -> bool:
        return all(request.id != number for request in log.past.requests)

    obstacle = None
    try:
        obstacle = settle_here(workspace, log, progress)
    except locks.Taken:
        if log.past.open or not locks.wait_until(is_served, _PATIENCE):
            return _left_to_worker(action, number, workspace)

    learning.publish(log, progress)
    if not is_served():
        raise Failure(f"Cannot {action} #{number} yet: {obstacle}. Run this again, or leave it to the next worker.")
    return _outcome(action, reader.find(log.name, number), obstacle, workspace)


def _require_possible(action: Action, row: rows.Experiment, workspace: Workspace) -> None:
    project = workspace.project
    if not _applies_to(action, row):
        advice = f"See `{wording.command('log', project)}`."
        if action == Action.REJECT and row.status == Status.KEEP:
            advice = f"It is on {row.branch}, and `{wording.command('revert', project, str(row.id))}` undoes it."
        raise Failure(f"#{row.id} is {row.status}, and only {_APPLIES_TO[action]} can be {action}ed. {advice}")
    problem = misplaced(workspace, row)
    is_only_dropped = action == Action.REJECT or (action == Action.REVERT and row.bound_for)
    if not problem or is_only_dropped:
        return
    if action == Action.ACCEPT:
        raise Failure(f"{problem}.")
    if project.has_own_branch:
        command = reverting.command_by_hand(workspace.repository, row)
        raise Failure(f"#{row.id} is on {row.branch}, which `merge: branch` never changes. Run `{command}` there.")
    raise Failure(f"#{row.id} was merged into {row.branch}. Set `branch:` to that, or use `git revert` there.")


def _applies_to(action: Action, row: rows.Experiment) -> bool:
    if action == Action.ACCEPT:
        return row.status == Status.HELD
    if action == Action.REJECT:
        return row.is_waiting or row.is_set_aside
    return row.status == Status.KEEP


def settle_here(workspace: Workspace, log: ProjectLog, progress: Progress) -> str | None:
    """Serve the requests, and follow the user's branch. Raises locks.Taken if a worker is running the project."""
    with recovery.claim(log.name, workspace.project, log.whole):
        return Settler(workspace, log, progress, Modes(workspace, log, progress)).settle(lands_unasked=False)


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
    if row.bound_for and obstacle:
        return f"#{row.id} is {row.status}, but stays on {row.branch} for now: {obstacle}."
    return f"#{row.id} is {row.status}."
