"""Why a worker waits, and until when. A turn takes git, so a worker that waits takes one only when it may help."""

import time
from collections.abc import Callable

from autoresearchd.base import files, locks, paths, switch
from autoresearchd.base.errors import Failure
from autoresearchd.base.pace import Pace
from autoresearchd.config import snapshot
from autoresearchd.gate import clock, gate, organization
from autoresearchd.log.situation import Situation, State
from autoresearchd.loop.job import Job
from autoresearchd.process import wardens
from autoresearchd.worker import halts, queue

_MOST_POLLS = 120  # Without a turn. That bounds the delay for whatever no stamp shows.

Pause = Callable[[Job, Situation, float], None]
"""Shows why the project is halted, and passes at most so many seconds waiting for a key."""


def hindrance(job: Job) -> Situation | None:
    """What keeps a worker of the daemon's from experimenting, though the project itself could go on."""
    if gate.is_paid(job.project.agent):
        organization.refresh(job.config)
    reasons = gate.reasons(job.config, job.log.history(), job.project)
    reasons = reasons or queue.reasons(job.config, job.log.history(), job.project)
    return Situation(State.WAITING, "; ".join(reasons)) if reasons else None


def wait(
    job: Job, halted: Situation, branch: object, pause: Pause, on_change: Callable[[Job, Situation], None]
) -> None:
    """`branch` is its stamp from before the turn. The turn's own rows are no news, or a retry would never rest."""
    pace, logged = Pace(0.5, min(5, job.config.poll_seconds)), job.past.logged
    wardens.dismiss()
    polls, next_poll, seen = 0, time.monotonic() + job.config.poll_seconds, None
    while True:
        is_poll = time.monotonic() >= next_poll
        if is_poll:
            polls, next_poll = polls + 1, time.monotonic() + job.config.poll_seconds
            if polls >= _MOST_POLLS or _is_retried(job, branch):
                return
        if (news := _news()) != seen or is_poll:
            has_new_config = (seen is None or news[0] != seen[0]) and snapshot.read() != job.config
            if has_new_config or job.past.logged != logged or switch.is_off() or not locks.is_held(locks.DAEMON):
                return
            now = halts.halt(job.project, job.past) or hindrance(job)
            if now is None or (now.state, now.command) != (halted.state, halted.command):
                return
            halted, seen = now, news
            on_change(job, halted)
        pause(job, halted, max(min(pace.after(news), next_poll - time.monotonic()), 0))


def _is_retried(job: Job, branch: object) -> bool:
    """A block or a held winner may be set free by anything that the user does. All else needs the branch to move."""
    past = job.past
    return bool(past.block or past.held or past.requests) or branch_stamp(job) != branch


def branch_stamp(job: Job) -> object:
    """A move that came outside `hours` is looked at when they begin."""
    try:
        return job.repository.stamp(job.workspace.branch), not clock.reasons(job.config)
    except Failure:
        return None


def _news() -> list[object]:
    """Polled rather than watched, since a watch for each of many workers would use up the user's inotify instances."""
    return [files.stamp(path) for path in (snapshot.file(), paths.log_file(), switch.file())]
