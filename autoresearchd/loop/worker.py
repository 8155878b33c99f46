"""The loop of one project: in the foreground for `run`, or in a tmux pane for the daemon."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autoresearchd.base import locks, switch
from autoresearchd.base.errors import Blocked
from autoresearchd.config import snapshot
from autoresearchd.config.resolve import protect_keys
from autoresearchd.gate import gate
from autoresearchd.log import rows
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Listener, Progress
from autoresearchd.log.situation import Situation, State
from autoresearchd.loop import hooks, turn, waiting
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import security
from autoresearchd.worker import halts, recovery


def run(job: Job, experiments: int | None) -> Situation | None:
    """Run so many experiments, or until something halts the project, which is then returned. Never waits."""
    stand_in = recovery.stand_in(job.project)
    recovery.recover_if_abandoned(stand_in.name, stand_in, job.log)
    with recovery.claim(job.name, job.project, job.log):
        turn.unblock(job)
        security.renew_if_outdated(job)
        before = job.past.experiments
        halted = _take_turns(job, experiments)
        if halted and halted.state == "done" and security.renew_if_overtaken(job):
            halted = _take_turns(replace(job, diff=True), experiments and experiments - (job.past.experiments - before))
        left = halted or halts.halt(job.project, job.past)
        _announce(job, left)
        return left if left and left.state == "done" else halted


def _take_turns(job: Job, experiments: int | None) -> Situation | None:
    done, halted = 0, None
    while halted is None and done != experiments:
        try:
            result = turn.take(replace(job))
        except Blocked as error:
            hooks.notify(job, "blocked", str(error))
            raise
        done += 1
        halted = result if isinstance(result, Situation) else _after(job, result, more=done != experiments)
    return halted


def serve(name: str, config_file: Path, listener: Listener, pause: waiting.Pause) -> None:
    """Work for as long as the daemon lives and its config names the project."""
    log, progress = Log(), Progress(name, listener)
    announced: str | None = None

    def current() -> Job | None:
        config = snapshot.read() if locks.is_held(locks.DAEMON) and not switch.is_off() else None
        project = config.project(name) if config else None
        return Job(config, config_file, project, log, progress) if config and project else None

    def announce(job: Job, halted: Situation | None) -> None:
        nonlocal announced
        if (event := _event(job, halted)) != announced:
            _announce(job, halted)
        announced = event

    if (job := current()) is None:
        return
    listener.situation(Situation(State.WAITING, "another process is running this project"))
    with recovery.claim(name, job.project, log, patience=None):
        turn.unblock(job)
        while job := current():
            branch = waiting.branch_stamp(job)
            halted = _step(job)
            announce(job, halted)
            if halted:
                waiting.wait(job, halted, branch, pause, announce)


def _step(job: Job) -> Situation | None:
    protect_keys(job.config)
    if job.past.block and job.past.block.conditions != job.conditions():
        turn.unblock(job)
    with suppress(Blocked):  # It is in the log, and so is reported below.
        result = turn.take(job, unless=waiting.hindrance)
        return result if isinstance(result, Situation) else None
    return halts.halt(job.project, job.past)


def _after(job: Job, row: rows.Experiment, *, more: bool) -> Situation | None:
    if job.past.block:
        return halts.halt(job.project, job.past)
    if more and row.reason == "rate_limited":
        return _closed_gate(job) or Situation(State.WAITING, f"rate limited: {row.detail}")
    return None


def _closed_gate(job: Job) -> Situation | None:
    reasons = gate.reasons(job.config, job.log.history(), job.project)
    return Situation(State.WAITING, "; ".join(reasons)) if reasons else None


def _event(job: Job, halted: Situation | None) -> str | None:
    """The `notify` event that a halt amounts to. A budget that is only reserved by others is not spent."""
    if halted and halted.detail.startswith("budget:") and not job.log.history().reserved_usd():
        return "budget"
    return {"stuck": "question", "blocked": "blocked"}.get(halted.state) if halted else None


def _announce(job: Job, halted: Situation | None) -> None:
    if halted and (event := _event(job, halted)):
        hooks.notify(job, event, halted.detail)
