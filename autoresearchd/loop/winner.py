"""A winner's way to the branch: its commit, the verdict on disk, and judging it again when the ground moves."""

import textwrap
from dataclasses import replace

from autoresearchd.experiment.checks import guards
from autoresearchd.git import landing
from autoresearchd.log import records, rows, wording
from autoresearchd.log.words import Status
from autoresearchd.loop import baseline, editing, ladder
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.workspace import worktrees

REBASES = 2


def deliver(attempt: Attempt) -> rows.Experiment:
    """Land a winner, or hold it. Raises Dropped if it loses on a branch that has moved."""
    job = attempt.job
    for rebases_left in reversed(range(REBASES + 1)):
        row = seal(attempt)
        if row.for_review or job.past.held:
            return row
        refusal = landing.land(job.repository, job.workspace.branch, row.base, attempt.change.commit)
        if refusal is None:
            return rows.Experiment.of(row, status=Status.KEEP, detail="")
        obstacle: str | None = refusal.detail
        if not refusal.has_branch_moved or not rebases_left:
            break
        if obstacle := judge_again(attempt, attempt.change.commit, job.workspace.tip()):
            break
    return rows.Experiment.of(row, detail=obstacle)


def seal(attempt: Attempt, earlier: rows.Experiment | None = None) -> rows.Experiment:
    """Write the winner's commit and put its verdict on disk. Whatever dies after this, it is held and can land."""
    job, change = attempt.job, attempt.change
    row = attempt.row("held", attempt.evidence.reason)
    row.commit = job.repository.commit(change.tree, attempt.base, _message(attempt, row))
    row.for_review = attempt.is_for_review or bool(earlier and earlier.for_review)
    row.detail = "waiting for your review" if row.for_review else "waiting to land"
    if earlier:
        row.cost_usd, row.duration_s, row.time = earlier.cost_usd, earlier.duration_s, earlier.time
    attempt.candidate = replace(change, commit=row.commit)
    job.repository.keep(job.name, row.commit)
    records.save(row, attempt.evidence.comparisons)
    job.log.append(rows.Landing.of(row))
    return row


def judge_again(attempt: Attempt, commit: str, base: str) -> str | None:
    """Move one commit's change onto a new base, and climb the ladder there.

    Returns None if it wins again, or why it cannot be judged now. Raises Dropped if it loses, and Blocked if the new
    base fails, which leaves the winner held.
    """
    job = attempt.job
    job.progress.note(f"#{attempt.number}: its base has moved to {base[:7]}, so it is judged again")
    try:
        attempt.move_to(base, baseline.ensure(job, base, attempt.mode))
        attempt.earlier = attempt.evidence
        tree = replay(job, "cherry-pick", commit, base)
        if tree is None:
            raise Dropped("conflict", f"it conflicts with newer commits on {job.workspace.branch}")
        editing.adopt(attempt, tree)
        if attempt.candidate is None:
            raise Dropped("no_change", f"{job.workspace.branch} already has this change")
        ladder.climb(attempt)
    except Dropped as dropped:
        if dropped.status != "error":
            raise
        return dropped.detail
    return None


def replay(job: Job, action: str, commit: str, base: str) -> str | None:
    """Only this one commit is replayed, so commits that the user dropped beneath it do not come back."""
    with worktrees.create(job.repository, job.project, "run-0000-r", base) as place:
        return place.tree_after(action, commit)


def _message(attempt: Attempt, row: rows.Experiment) -> str:
    project = attempt.job.project
    lines = [textwrap.fill(wording.grounds(row), 100 if row.judgement else 1000)]
    if row.exploratory:
        lines.append("EXPLORATORY: picked by its result, from the specifications in multiverse.md")
    if row.reason == "simpler":
        lines.append("Kept as simpler: it removes code, and is shown to be no worse.")
    for guard in project.guards if row.guards else []:
        lines.append(f"Guard {guard.name}: gain {wording.percent(-guards.cost(guard, row.guards[guard.name]))}")
    series = [each.series for each in attempt.evidence.comparisons]
    must_pass = project.benchmarks and not attempt.mode.proves_winners
    passed = {"checks": must_pass, "holdout": "holdout" in series, "critic": attempt.reviewed and project.critic}
    if any(passed.values()):
        lines.append("Passed: " + ", ".join(name for name, ran in passed.items() if ran))
    trailers = f"Autoresearch-Project: {row.project}\nAutoresearch-Experiment: {row.id}"
    return f"experiment: {row.description}\n\n" + "\n".join(lines) + f"\n\n{trailers}\n"
