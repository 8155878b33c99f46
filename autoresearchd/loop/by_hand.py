"""One experiment whose edits come from a person's own agent. From the candidate on, it is like any other."""

from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Protocol

from autoresearchd.base import live, locks
from autoresearchd.base.errors import Failure
from autoresearchd.base.signals import Ended
from autoresearchd.config.schema import Project
from autoresearchd.gate import gate
from autoresearchd.log import records, rows, wording
from autoresearchd.loop import baseline, editing, experiment, held, ladder, learning, prompts, turn
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import registry
from autoresearchd.worker import halts, recovery, saved_edits
from autoresearchd.workspace.worktrees import Worktree


@dataclass(frozen=True)
class Request:
    action: Literal["preview", "submit", "give_up"]
    report: dict[str, str | int | None] = field(default_factory=dict)


class Driver(Protocol):
    def opened(self, attempt: Attempt, place: Worktree, prompt: str) -> None: ...

    def wait(self) -> Request: ...

    def preview(self, attempt: Attempt, place: Worktree) -> None: ...


def conduct(job: Job, driver: Driver, *, takes_idea: bool) -> rows.Experiment:
    """Holds the project's lock until the experiment has its row."""
    _require_fit(job.project)
    try:
        with recovery.claim(job.name, job.project, job.log), turn.blocking_on_failure(job):
            return _experiment(job, driver, takes_idea)
    except locks.Taken:
        raise _taken(job.name) from None
    except gate.Closed as closed:
        raise Failure(f"{job.name} cannot begin an experiment: {closed}.") from None


def _require_fit(project: Project) -> None:
    causes = {
        f"is in `mode: {project.mode}`, which makes findings rather than changes": project.makes_findings,
        "is a sweep, which makes its own changes": project.is_sweep,
        "has `integrity: confirmatory`, and your agent cannot be kept from the study's data": (
            project.integrity == "confirmatory"
        ),
    }
    if cause := next((text for text, holds in causes.items() if holds), None):
        raise Failure(f"{project.name} {cause}. Use `{wording.command('run', project)}` instead.")


def _taken(name: str) -> Failure:
    pid = live.read(locks.of_project(name)).get("pid")
    step = "Wait for it, or end it: Ctrl-C for `autoresearchd run`, abandon_experiment in another MCP client."
    if locks.is_held(locks.DAEMON):
        step += " The daemon's worker holds it even while paused: run `autoresearchd stop`, and `start` afterwards."
    return Failure(f"{name} is being run already, by process {pid}. {step}")


def _experiment(job: Job, driver: Driver, takes_idea: bool) -> rows.Experiment:
    turn.unblock(job)
    turn.settle_branch(job, automatic=True)
    mode = registry.of_project(job)
    if pays := bool(job.project.critic or mode.share):
        job.agent.check(job.workspace)
    held.restack(job)
    _require_room(job)
    base = held.next_base(job)
    proved = baseline.ensure(job, base, mode)
    if nothing_to_do := mode.plan(job, base, proved):
        raise gate.Closed([f"{nothing_to_do}, so no change could win. Try again when the branch has moved"])
    start = gate.reserve_by_hand(job.config, job.log, job.project, base, pays=pays, takes_idea=takes_idea)
    row = experiment.conduct(job, mode, start, proved, partial(_work, driver))
    turn.follow_up(job, row)
    if job.past.requests:  # They were left for the lock's holder, and no next turn is coming.
        held.settle(job, automatic=False)
    return row


def _require_room(job: Job) -> None:
    if len(waiting := job.past.held) >= halts.MOST_HELD:
        accept = wording.command("accept", job.project, str(waiting[-1].id))
        raise gate.Closed([f"{len(waiting)} winners are held and none can be added. Review them: `{accept}`"])


def _work(driver: Driver, attempt: Attempt, place: Worktree) -> None:
    job, number = attempt.job, attempt.number
    try:
        with saved_edits.keeping(job.name, number, place, job.project.copy + job.project.link + attempt.set_up):
            _finish(attempt, place, _until_finished(driver, attempt, place))
    except Ended:
        cause = "its MCP client cancelled it, or went away"
        raise Dropped("interrupted", cause + saved_edits.hint(job.name, number), status="error") from None
    except Dropped as dropped:
        dropped.detail += saved_edits.hint(job.name, number) if dropped.status == "error" else ""
        raise


def _finish(attempt: Attempt, place: Worktree, request: Request) -> None:
    editing.take_report(attempt, request.report)
    if request.action == "give_up":
        raise Dropped("interrupted", "given up", status="error")
    editing.take_edits(attempt, place)
    learning.recognise(attempt, request.report.get("revisits"))
    ladder.climb(attempt)


def _until_finished(driver: Driver, attempt: Attempt, place: Worktree) -> Request:
    job, prompt = attempt.job, prompts.for_edit(attempt)
    records.write(job.name, attempt.number, "prompt.md", prompt.encode())
    _stand_by(attempt)
    request = None
    while True:
        with editing.guarding_links(job, confined=False):
            if request is None:
                driver.opened(attempt, place, prompt)
            request = driver.wait()
        if request.action != "preview":
            return request
        driver.preview(attempt, place)
        _stand_by(attempt)


def _stand_by(attempt: Attempt) -> None:
    attempt.job.progress.phase("editing", f"#{attempt.number}: open in an MCP client")
