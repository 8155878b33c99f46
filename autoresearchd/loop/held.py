"""Winners that wait, stacked so that each builds on the last, and the user's requests about them."""

from itertools import takewhile
from typing import Any

from autoresearchd.agents.protocol import REPORT_FIELDS
from autoresearchd.base.errors import Blocked
from autoresearchd.git import landing
from autoresearchd.log import reader, records, rows, wording
from autoresearchd.log.fold.history import resolved
from autoresearchd.log.words import Status
from autoresearchd.loop import winner
from autoresearchd.loop.attempt import Attempt, Dropped, Evidence, Origin
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import registry


def next_base(job: Job) -> str:
    """The tip of the branch, or the latest held winner."""
    held = job.past.held
    if job.workspace.is_detached:
        return job.workspace.tip()
    if problem := misplaced(job, held):
        raise Blocked(problem)
    return held[-1].commit or "" if held else job.workspace.tip()


def misplaced(job: Job, held: list[rows.Experiment]) -> str | None:
    """Says so if one of these was won for another branch. An exploratory result must not slip into the main one."""
    row = next((row for row in held if row.branch not in ("", job.workspace.branch)), None)
    if row is None:
        return None
    return (
        f"#{row.id} is held for {row.branch}, and winners now land on {job.workspace.branch}. Put `branch` and "
        f"`integrity` back as they were, or drop it with `{wording.command('reject', job.project, str(row.id))}`"
    )


def settle(job: Job, *, automatic: bool = True) -> str | None:
    """Serve the user's requests, and land what may land. Returns what stands in the way, if anything does."""
    past = job.past
    if job.workspace.is_detached or not (past.held or past.requests):
        return None
    requests, obstacle = list(past.requests), None
    rejected = [row for row in past.held if any((each.action, each.id) == ("reject", row.id) for each in requests)]
    for row in rejected:
        _resolve(job, row, "rejected", change=row.change)
    for request in requests:
        if request.action == "revert":
            obstacle = _revert(job, request) or obstacle
    wanted = [each.id for each in requests if each.action == "accept"]
    if automatic and job.project.merge == "auto":
        wanted += [row.id for row in takewhile(_may_land_unasked, job.past.held)]
    obstacle = _land_through(job, max(wanted, default=0)) or obstacle
    if rejected:
        obstacle = restack(job) or obstacle
    job.repository.release(job.name, but=[row.commit for row in job.past.held])
    return obstacle


def restack(job: Job, through: float = float("inf")) -> str | None:
    """Judge again each held winner that no longer sits on the branch's tip, or on the winner beneath it."""
    base = job.workspace.tip() if job.past.held else ""
    for row in [row for row in job.past.held if row.id <= through]:
        if problem := misplaced(job, [row]):
            return problem
        if job.repository.contains(job.workspace.branch, row.commit or ""):  # The user merged it by hand.
            _resolve(job, row, "keep")
            continue
        if row.base != base and (obstacle := _judge_again(job, row, base)):
            return obstacle
        base = next((each.commit or "" for each in job.past.held if each.id == row.id), base)
    return None


def _may_land_unasked(row: rows.Experiment) -> bool:
    return not (row.for_review or row.review) and row.basis != "unverified"


def _land_through(job: Job, number: int) -> str | None:
    obstacle = None
    for _ in range(winner.REBASES + 1):
        if obstacle := restack(job, number):
            return obstacle
        for row in [row for row in job.past.held if row.id <= number]:
            if refusal := landing.land(job.repository, job.workspace.branch, row.base, row.commit or ""):
                obstacle = refusal.detail
                break
            _resolve(job, row, "keep")
        if obstacle != "the branch has moved":
            break
    return obstacle


def _judge_again(job: Job, row: rows.Experiment, base: str) -> str | None:
    baseline = job.past.segment.baseline
    if baseline is None or not job.repository.has(row.commit or ""):
        _resolve(job, row, "discard", reason="conflict", detail="its commit is no longer in the repository")
        return None
    report = {name: getattr(row, name) for name in REPORT_FIELDS}
    origin = Origin(row.idea, row.review, row.revisits, row.settings, row.repairs)
    attempt = Attempt(job, registry.named(row.mode), row.id, row.base, baseline, None, report, list(row.notes), origin)
    attempt.evidence = Evidence(
        records.comparisons(job.name, row.id), row.metric, basis=row.basis, judgement=row.judgement
    )
    attempt.reviewed = True
    try:
        if obstacle := winner.judge_again(attempt, row.commit or "", base):
            return obstacle
        winner.seal(attempt, row)
    except Dropped as dropped:
        _resolve(job, row, "discard", reason=dropped.reason, detail=f"judged again on {base[:7]}. {dropped.detail}")
    return None


def _revert(job: Job, request: rows.Request) -> str | None:
    row = reader.find(job.name, request.id)
    repository, branch, tip, merged = job.repository, job.workspace.branch, job.workspace.tip(), row.commit or ""
    tree = winner.replay(job, "revert", merged, tip) if repository.has(merged) else None
    if tree is None:
        failure = f"#{row.id} cannot be reverted cleanly. Run `git revert {merged[:12]}` on {branch} yourself."
        job.log.append(rows.Request(project=job.name, id=row.id, action="revert", failure=failure))
        return failure
    commit = tip  # If the tree is the same, the change is gone already: by hand, or just before a crash.
    if tree != repository.tree(tip):
        message = f'Revert "experiment: {row.description}"\n\nThis reverts commit {merged}.\n'
        commit = repository.commit(tree, tip, message)
        if obstacle := landing.land(repository, branch, tip, commit):
            return obstacle.detail
    _resolve(job, row, "reverted", commit=commit, change=row.change, guards=row.guards, description=row.description)
    return None


def _resolve(job: Job, row: rows.Experiment, status: str, **fields: Any) -> None:
    fields.setdefault("commit", row.commit)
    resolution = rows.Resolution(project=job.name, id=row.id, status=Status(status), **fields)
    job.log.append(resolution)
    job.progress.listener.verdict(resolved(row, resolution))
