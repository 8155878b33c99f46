"""One turn of a project's loop: an experiment, or the reason why there is none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autoresearchd.base.errors import Blocked, Failure
from autoresearchd.config import digests
from autoresearchd.gate import gate
from autoresearchd.git.repository import folder_problem
from autoresearchd.log import rows, wording
from autoresearchd.log.situation import Situation, State
from autoresearchd.loop import baseline, experiment, held, hooks, learning, watching
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import registry, repair
from autoresearchd.worker import halts, recovery

MOST_AGENT_ERRORS = 3


def take(job: Job, *, unless: Callable[[Job], Situation | None] = lambda _: None) -> rows.Experiment | Situation:
    """`unless` may give a reason not to experiment. A failure blocks the project, and is raised again."""
    try:
        with blocking_on_failure(job):
            return _tidy_up(job) or unless(job) or _experiment(job)
    except gate.Closed as closed:
        return Situation(State.WAITING, str(closed))


@contextmanager
def blocking_on_failure(job: Job) -> Iterator[None]:
    try:
        yield
    except (Failure, OSError) as error:
        message = str(error) if isinstance(error, Blocked) else f"{error}. Mend that, and resume the project."
        recovery.recover(job.name, job.project, job.log, message)
        job.block(message)
        raise (error if isinstance(error, Blocked) else Blocked(message)) from None


def unblock(job: Job) -> None:
    if job.past.block:
        job.log.append(rows.Block(project=job.name, detail=""))


def _experiment(job: Job) -> rows.Experiment | Situation:
    gate.require_open(job.config, job.log, job.project)
    job.agent.check(job.workspace)
    held.restack(job)
    base = held.next_base(job)
    repairs = repair.next_finding(job, base)
    mode = registry.of_next(job, repairs)
    base = base if mode.builds_on_held else job.workspace.tip()
    proved = baseline.ensure(job, base, mode)
    if not _halt(job) and (reason := mode.plan(job, base, proved)):
        _finish(job, job.past.done.detail if job.past.done and job.past.watch.granted else reason)
    if halted := _halt(job):  # The baseline may be at the target, or a pause have come.
        return halted
    start = gate.reserve(job.config, job.log, job.project, base, repairs)
    row = experiment.conduct(job, mode, start, proved, experiment.by_agent)
    follow_up(job, row)
    return row


def _tidy_up(job: Job) -> Situation | None:
    """Do what needs no money, and say whether the project is halted."""
    past = job.past
    resting = bool(past.paused or past.block)
    if not resting or past.requests:
        settle_branch(job, automatic=not resting)
    if not resting:
        _answer_unasked(job)
        _halt(job)
        if halts.is_recorded_done(job.project, job.past) and not (job.past.paused or job.past.block):
            watching.look(job)
    return _halt(job)


def settle_branch(job: Job, *, automatic: bool) -> None:
    if problem := folder_problem(job.project.path):
        raise Blocked(problem)
    baseline.require_same_repository(job)
    job.workspace.open_branch()
    if obstacle := held.settle(job, automatic=automatic):
        job.progress.obstacle(obstacle)


def _halt(job: Job) -> Situation | None:
    halted = halts.halt(job.project, job.past)
    if halted and halted.state == "done" and not halts.is_recorded_done(job.project, job.past):
        _finish(job, halted.detail)
    return None if halted and halted.state == "done" and repair.is_due(job) else halted


def _finish(job: Job, reason: str) -> None:
    conditions = digests.stop_conditions(job.project)
    job.log.append(rows.Done(project=job.name, detail=reason, commit=job.workspace.tip(), conditions=conditions))


def follow_up(job: Job, row: rows.Experiment) -> None:
    job.progress.listener.verdict(row)
    if row.status in rows.WON:
        evidence = wording.grounds(row)
        hooks.notify(job, "win", f"{row.description}: {evidence}", id=row.id, status=row.status, commit=row.commit)
        if len(job.past.held) > 1 or job.past.requests:  # What was beneath it may be free to land by now.
            held.settle(job)
    for finding in row.findings:
        if (known := job.past.findings.known.get(finding.id)) and known.experiment == row.id:
            hooks.notify(job, "finding", wording.finding(finding), id=row.id, finding=finding.id)
    if job.past.dialogue.question(row.id):  # One that was asked before is not raised again.
        hooks.notify(job, "question", row.question, id=row.id)
    if job.past.agent_errors >= MOST_AGENT_ERRORS:
        job.block(f"The agent failed {MOST_AGENT_ERRORS} times in a row, last with: {row.detail}")
    _answer_unasked(job)
    if registry.named(row.mode).takes_proposals:
        learning.propose_next(job, row)
    _halt(job)  # From this commit on, a project that is done is watched.
    learning.publish(job)
    hooks.after(job, row)


def _answer_unasked(job: Job) -> None:
    if halts.is_stuck(job.project, job.past) and job.project.stuck.action != "ask":
        job.log.append(rows.Answer(project=job.name, choice=job.project.stuck.action))
