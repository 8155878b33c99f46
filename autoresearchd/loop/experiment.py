"""One experiment, from its `start` row to its `experiment` row."""

from collections.abc import Callable

from autoresearchd.base.text import slug
from autoresearchd.gate.wallet import Wallet
from autoresearchd.log import rows
from autoresearchd.loop import asking, editing, hooks, ladder, learning, prompts, winner
from autoresearchd.loop.attempt import Attempt, Dropped, Origin
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Mode
from autoresearchd.worker import recovery
from autoresearchd.workspace.workspace import CommandFailed
from autoresearchd.workspace.worktrees import Worktree

Work = Callable[[Attempt, Worktree], None]
"""Gets a change made in the worktree, and climbs the ladder with it. Raises Dropped unless it wins."""


def conduct(job: Job, mode: Mode, start: rows.Start, baseline: rows.Baseline, work: Work) -> rows.Experiment:
    origin = Origin(start.idea, start.review, repairs=start.repairs)
    attempt = Attempt(job, mode, start.id, start.base, baseline, Wallet(start), origin=origin)
    label = _prepare(attempt)
    try:
        with job.workspace.worktree(label, start.base, "agent", setup=not mode.read_only) as place:
            attempt.set_up = list(place.changes(whole_folders=True, ignored=True)) if job.project.setup else []
            work(attempt, place)
        row = winner.deliver(attempt)
    except Dropped as dropped:
        row = attempt.row(dropped.status, dropped.reason, dropped.detail)
    except CommandFailed as failure:
        row = attempt.row("error", "flaky", f"the set-up failed: {failure}")
    has_won = job.past.landing is not None
    recovery.close(job.log, row, attempt.evidence.comparisons)
    if has_won:
        job.repository.release(job.name, but=[each.commit for each in job.past.held])
    return row


def by_agent(attempt: Attempt, place: Worktree) -> None:
    editing.propose(attempt, "edit", prompts.for_edit(attempt), place)
    _climb_with_repairs(attempt, place)


def _prepare(attempt: Attempt) -> str:
    """Returns the label of the worktree, which the idea names."""
    job, number = attempt.job, attempt.number
    idea = job.past.ideas.known.get(attempt.origin.idea or 0)
    job.progress.listener.heading(
        f"#{number} on {attempt.base[:7]}" + (f", idea {idea.id}: {idea.text}" if idea else "")
    )
    job.progress.phase("editing", f"#{number}: preparing the worktree")
    if (course := job.past.memory.course()) and not job.project.is_sweep:
        job.progress.note(course)
    attempt.advice, attempt.wiki = hooks.before(job, number), learning.publish(job)
    return f"exp-{number:04d}-{slug(idea.text, 32) if idea else ''}".rstrip("-")


def _climb_with_repairs(attempt: Attempt, place: Worktree) -> None:
    for repairs_left in reversed(range(attempt.job.project.rework + 1)):
        try:
            return ladder.climb(attempt)
        except Dropped as dropped:
            if not (dropped.repairable and repairs_left and asking.allowance(attempt, "rework") >= asking.LEAST_USD):
                raise
            _repair(attempt, place, dropped)
    return None


def _repair(attempt: Attempt, place: Worktree, failure: Dropped) -> None:
    """If the agent makes no repair, the first verdict stands."""
    broken = attempt.change
    attempt.note(f"sent back for repair: {failure.detail.splitlines()[0]}")
    try:
        editing.propose(attempt, "rework", prompts.for_rework(attempt, failure), place)
    except Dropped as dropped:
        if dropped.status != "error":
            raise
        attempt.note(f"the repair failed: {dropped.detail}")
    if attempt.candidate is None or attempt.candidate.tree == broken.tree:
        attempt.candidate = broken
        raise failure
