"""Proving, before any agent runs, that a commit is fit to experiment on."""

import re
from contextlib import nullcontext

from autoresearchd.base import locks, paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import printable
from autoresearchd.config import digests
from autoresearchd.log import rows
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import registry
from autoresearchd.loop.modes.mode import Mode, Proof
from autoresearchd.loop.runner import RunFailed
from autoresearchd.measure.meters.scanner import MetricError
from autoresearchd.workspace.survey import survey
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.workspace import CommandFailed

_MOST_LEFTOVERS = 200
_GO_MODULE_MISSING = re.compile(r"(?:module cache|/pkg/mod|/cache/download/).*read-only file system")


def require_same_repository(job: Job) -> None:
    """History belongs to the project's name, and says nothing about another repository."""
    old, repository = job.past.segment.baseline, job.repository
    if old and not repository.has(old.commit) and not set(old.roots) & set(repository.roots(job.workspace.tip())):
        raise Blocked(
            f"The log's history of {job.name} is of an unrelated repository, which was at {paths.shorten(old.path)}. "
            "Give this project another `name:` in the config, or correct its `path:`."
        )


def ensure(job: Job, commit: str, mode: Mode | None = None) -> rows.Baseline:
    """The baseline that covers `commit`. One is proved if need be, in a new segment if the evaluation has changed.

    One for another mode than the project's belongs to no segment, and is not logged.
    """
    job.workspace.require_walls()
    own, segment = registry.of_project(job), job.past.segment
    mode, old = mode or own, segment.baseline
    is_current = old and (old.commands, old.path) == (digests.evaluation(job.project), job.project.path)
    if (
        old
        and is_current
        and mode is own
        and commit in segment.proved
        and (commit == old.commit or not own.proves_winners)
    ):
        return old
    job.progress.phase("measuring", "baseline: waiting for its turn")
    proof = _begin(job, commit)
    with locks.hold(locks.MEASURE) if job.project.runs_commands else nullcontext():
        try:
            mode.prove(proof)
        except (RunFailed, CommandFailed) as failure:
            raise Blocked(explain(job, commit, failure)) from None
    proof.row.leftovers = [printable(path) for path in proof.row.leftovers[:_MOST_LEFTOVERS]]
    if mode is own:
        job.log.append(proof.row, *proof.readings)
    else:
        proof.row.segment = 0
    if text := mode.announce(job, proof.row):
        job.progress.note(f"baseline: {text}")
    return proof.row


def _begin(job: Job, commit: str) -> Proof:
    files, commands, old = (
        survey(job.repository, job.project, commit),
        digests.evaluation(job.project),
        job.past.segment.baseline,
    )
    if not files.editable and not (job.project.makes_findings or job.project.new_tests):
        job.progress.note("the scope matches no tracked file, so the agent can only add new ones; check `scope`")
    earlier = old if old and (old.commands, old.frozen) == (commands, files.frozen_digest) else None
    row = rows.Baseline(
        project=job.name,
        path=job.project.path,
        commit=commit,
        roots=job.repository.roots(commit),
        segment=(old.segment if old else 0) + (earlier is None),
        commands=commands,
        frozen=files.frozen_digest,
        pinned=[printable(path) for path in files.pinned],
    )
    return Proof(job, row, files, earlier)


def explain(job: Job, commit: str, failure: RunFailed | CommandFailed) -> str:
    cause = failure.cause if isinstance(failure, RunFailed) else failure
    if isinstance(cause, MetricError):
        hint = "Correct `metric` in the config, or what the command prints."
    elif cause.result.timed_out:
        hint = "Raise `time_limit_minutes`, or make the command quicker."
    elif job.workspace.sandboxed and _GO_MODULE_MISSING.search(cause.result.output):
        hint = "The sandbox cannot add to Go's module cache. Run `go mod download` in your checkout."
    elif job.workspace.sandboxed and "read-only file system" in cause.result.output.lower():
        hint = "The sandbox lets commands write only to the worktree. Add the folder that it needs to `writable`."
    elif _lacks_node_modules(job):
        hint = table.setup_hint(job.repository.folder, job.repository.entries(commit)) or ""
    else:
        hint = (
            "A fresh worktree has only committed files: commit a fix, or bring in more with `setup`, `copy` or `link`."
        )
    summary, _, output = str(cause).partition("\n")
    return f"The baseline fails on {job.workspace.branch} ({commit[:7]}): {summary}. {hint}\n{output}".rstrip()


def _lacks_node_modules(job: Job) -> bool:
    project = job.project
    return (job.repository.folder / "node_modules").is_dir() and not (project.setup or project.copy or project.link)
