"""`accept`, `reject` and `revert`: a request in the log, served here or by whoever is running the project."""

from autoresearchd.base import locks
from autoresearchd.base.errors import Failure
from autoresearchd.log import reader, rows, wording
from autoresearchd.loop import baseline, held, learning
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import config_checks
from autoresearchd.worker import recovery

_PATIENCE = 10
_WANTED = {"accept": "keep", "reject": "rejected", "revert": "reverted"}


def ask_for(job: Job, action: str, number: int) -> str:
    """Returns what came of it. Raises Failure if it cannot be done, or not yet."""
    baseline.require_same_repository(job)
    _request(job, action, number)

    def is_pending() -> bool:
        return any(request.id == number for request in job.past.requests)

    try:
        with recovery.claim(job.name, job.project, job.log):
            obstacle = held.settle(job, automatic=False)
    except locks.Taken:
        obstacle = None
        if job.past.open or not locks.wait_until(lambda: not is_pending(), _PATIENCE):
            noted = f"Noted. The worker of {job.name} will {action} #{number} as soon as it can."
            return "\n".join(filter(None, [noted, config_checks.uncommitted(job) if action == "accept" else None]))
    learning.publish(job)
    if is_pending():
        raise Failure(f"Cannot {action} #{number} yet: {obstacle}. Run this again, or leave it to the next worker.")
    row = reader.find(job.name, number)
    if row.status != _WANTED[action]:
        cause = obstacle or row.detail or f"see `{wording.command('show', job.project, str(number))}`"
        raise Failure(f"Could not {action} #{number}, which is now {row.status} ({row.reason}): {cause}")
    return f"#{number} is " + (f"on {job.workspace.branch}." if action == "accept" else f"{row.status}.")


def _request(job: Job, action: str, number: int) -> None:
    with job.log.exclusive():
        row = reader.find(job.name, number)
        if row.status != ("keep" if action == "revert" else "held"):
            able = "a merged experiment" if action == "revert" else "a held winner"
            log = wording.command("log", job.project)
            raise Failure(f"#{number} is {row.status}, and only {able} can be {action}ed. See `{log}`.")
        if action == "revert" and row.branch not in ("", job.workspace.branch):
            raise Failure(f"#{number} was merged into {row.branch}. Set `branch:` to that, or use `git revert` there.")
        if action == "accept" and (problem := held.misplaced(job, [row])):
            raise Failure(f"{problem}.")
        job.log.append(rows.Request(project=job.name, id=number, action=action))
