"""The loop of one project: in the foreground for `run`, or in a tmux pane for the daemon."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from autoresearchd.config import snapshot
from autoresearchd.config.resolve import protect_keys
from autoresearchd.gate import gate
from autoresearchd.ledger import rows, standing
from autoresearchd.ledger.log import Ledger
from autoresearchd.ledger.standing import Standing
from autoresearchd.loop import hooks, recovery, turn
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import security
from autoresearchd.loop.progress import Listener, Progress
from autoresearchd.state import files, locks, paths, switch
from autoresearchd.state.errors import Blocked

_LONGEST_BACK_OFF = 30 * 60
_TICK = 0.5

Pause = Callable[[Job, Standing, float], None]
"""Shows why the project is halted, and passes at most so many seconds waiting for a key."""


def run(job: Job, experiments: int | None) -> Standing | None:
    """Run so many experiments, or until something halts the project, which is then returned. Never waits."""
    stand_in = recovery.stand_in(job.project)
    recovery.recover_if_abandoned(stand_in.name, stand_in, job.ledger)
    with recovery.claim(job.name, job.project, job.ledger):
        turn.unblock(job)
        security.renew_if_outdated(job)
        before = job.past.experiments
        halted = _take_turns(job, experiments)
        if halted and halted.state == "done" and security.renew_if_overtaken(job):
            halted = _take_turns(replace(job, diff=True), experiments and experiments - (job.past.experiments - before))
        left = halted or standing.halt(job.project, job.past)
        _announce(job, left)
        return left if left and left.state == "done" else halted


def _take_turns(job: Job, experiments: int | None) -> Standing | None:
    done, halted = 0, None
    while halted is None and done != experiments:
        try:
            result = turn.take(replace(job))
        except Blocked as error:
            hooks.notify(job, "blocked", str(error))
            raise
        done += 1
        halted = result if isinstance(result, Standing) else _after(job, result, more=done != experiments)
    return halted


def serve(name: str, config_file: Path, listener: Listener, pause: Pause) -> None:
    """Work for as long as the daemon lives and its config names the project."""
    ledger, progress = Ledger(), Progress(name, listener)

    def current() -> Job | None:
        config = snapshot.read() if locks.is_held(locks.DAEMON) and not switch.is_off() else None
        project = config.project(name) if config else None
        return Job(config, config_file, project, ledger, progress) if config and project else None

    if (job := current()) is None:
        return
    listener.standing(Standing("waiting", "another process is running this project"))
    with recovery.claim(name, job.project, ledger, patience=None):
        turn.unblock(job)
        announced = None
        while job := current():
            halted = _step(job)
            if (event := _event(job, halted)) != announced:
                _announce(job, halted)
            announced = event
            if halted:
                _wait(job, halted, pause)


def _step(job: Job) -> Standing | None:
    protect_keys(job.config)
    if job.past.block and job.past.block.conditions != job.conditions():
        turn.unblock(job)
    with suppress(Blocked):  # It is in the log, and so is reported below.
        result = turn.take(job, unless=_back_off(job))
        return result if isinstance(result, Standing) else None
    return standing.halt(job.project, job.past)


def _back_off(job: Job) -> Standing | None:
    """After an agent's failure, wait twice as long as after the one before."""
    past = job.past
    failures = list(takewhile(lambda row: row.reason in ("agent_error", "rate_limited"), reversed(past.recent)))
    if not failures:
        return None
    if failures[0].reason == "agent_error" and not past.agent_errors:  # The user has stepped in since.
        return None
    until = failures[0].time.timestamp() + min(job.config.poll_seconds * 2 ** len(failures), _LONGEST_BACK_OFF)
    if time.time() >= until:
        return None
    if closed := _closed_gate(job):
        return closed
    cause = failures[0].detail.split("\n")[0]
    return Standing("waiting", f"trying again at {time.strftime('%H:%M:%S', time.localtime(until))}, after: {cause}")


def _wait(job: Job, halted: Standing, pause: Pause) -> None:
    """Until there is news. Rows that the turn wrote itself are none, or a retry that logs would never rest."""
    deadline, seen = time.monotonic() + job.config.poll_seconds, _news()
    if standing.halt(job.project, job.past) != (halted if halted.command else None) or snapshot.read() != job.config:
        return
    pause(job, halted, 0)
    while (left := deadline - time.monotonic()) > 0 and _news() == seen:
        pause(job, halted, min(left, _TICK))


def _news() -> object:
    """Polled rather than watched, since a watch for each of many workers would use up the user's inotify instances."""
    return [files.stamp(path) for path in (paths.log_file(), snapshot.file(), switch.file())]


def _after(job: Job, row: rows.Experiment, *, more: bool) -> Standing | None:
    if job.past.block:
        return standing.halt(job.project, job.past)
    if more and row.reason == "rate_limited":
        return _closed_gate(job) or Standing("waiting", f"rate limited: {row.detail}")
    return None


def _closed_gate(job: Job) -> Standing | None:
    reasons = gate.reasons(job.config, job.ledger.history(), job.project)
    return Standing("waiting", "; ".join(reasons)) if reasons else None


def _event(job: Job, halted: Standing | None) -> str | None:
    """The `notify` event that a halt amounts to. A budget that is only reserved by others is not spent."""
    if halted and halted.detail.startswith("budget:") and not job.ledger.history().reserved_usd():
        return "budget"
    return {"stuck": "question", "blocked": "blocked"}.get(halted.state) if halted else None


def _announce(job: Job, halted: Standing | None) -> None:
    if halted and (event := _event(job, halted)):
        hooks.notify(job, event, halted.detail)
