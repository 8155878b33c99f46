"""Proving, before any agent runs, that a commit is fit to experiment on."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from msgspec import structs

from autoresearchd.base import paths, system
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import printable
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.experiment.baseline import sight, upward
from autoresearchd.experiment.mode import Mode, Proof
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.measure import machine
from autoresearchd.measure.comparing.pairs import ClockJumps
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.scanner import MetricError
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.scope.survey import Survey, survey
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.workspace import Workspace

_MOST_LEFTOVERS = 200


def ensure(commit: str, mode: Mode, workspace: Workspace, log: ProjectLog, progress: Progress) -> rows.Baseline:
    """The baseline that covers `commit`. One is proved if need be, in a new segment if the evaluation has changed.

    A baseline for another mode than the project's own belongs to no segment, and is not logged.
    """
    project = workspace.project
    workspace.require_hidden_study_data()
    last = log.past.segment.baseline
    if last and mode.is_projects_own and _covers(log.past.segment, commit, mode):
        _calibrate(commit, workspace, log, progress)
        return last

    files = survey(workspace.repository, project, commit)
    if not files.editable and not (project.makes_findings or project.new_tests):
        progress.note("the scope matches no tracked file, so the agent can only add new ones; check `scope`")
    baseline = _unproved(workspace, commit, files, last)
    earlier = None
    if last and last.segment == baseline.segment:
        earlier = last

    def prove(earlier: rows.Baseline | None) -> Proof:
        with must_pass(workspace, commit):
            return mode.prove(baseline, files, earlier)

    with machine.exclusive(progress, "baseline") if project.runs_commands else nullcontext():
        if mode.is_projects_own:
            proof = upward.prove_and_settle(partial(prove, earlier), workspace.surroundings, progress)
        else:
            proof = prove(earlier)
        if earlier and mode.is_projects_own and proof.suite != earlier.suite:  # That is another metric.
            baseline.segment += 1
            proof = prove(None)

    baseline = _with_proof(baseline, proof)
    if mode.is_projects_own:
        log.append(baseline, *proof.readings)
        _calibrate(commit, workspace, log, progress)
    else:
        baseline.segment = 0
    if description := mode.describe_baseline(baseline):
        progress.note(f"baseline: {description}")
    return baseline


def require_same_repository(workspace: Workspace, segment: Segment) -> None:
    """Raise Blocked if the project's history is of an unrelated repository. History goes by the name alone."""
    repository = workspace.repository
    last = segment.baseline
    if last is None or repository.has(last.commit):
        return
    if set(last.roots).isdisjoint(repository.roots(workspace.tip())):
        raise Blocked(
            f"The log's history of {workspace.project.name} is of an unrelated repository, which was at "
            f"{paths.shorten(last.path)}. Give this project another `name:` in the config, or correct its `path:`."
        )


@contextmanager
def must_pass(workspace: Workspace, commit: str) -> Iterator[None]:
    """Raise Blocked if a command fails on this base."""
    try:
        yield
    except (RunFailed, CommandFailed) as failure:
        raise Blocked(explain(workspace, commit, failure)) from None


def explain(workspace: Workspace, commit: str, failure: RunFailed | CommandFailed) -> str:
    """Why a base is unfit, what to do about it, and the command's output."""
    if isinstance(failure, RunFailed):
        cause = failure.cause
    else:
        cause = failure
    summary, _, output = str(cause).partition("\n")
    hint = _hint(workspace, commit, cause)
    return f"The baseline fails on {workspace.branch} ({commit[:7]}): {summary}. {hint}\n{output}".rstrip()


def _calibrate(commit: str, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
    if sight.needs_calibration(workspace.project, log.past):
        with must_pass(workspace, commit):
            sight.calibrate(commit, workspace, log, progress)


def _covers(segment: Segment, commit: str, mode: Mode) -> bool:
    last = segment.baseline
    if last is None or last.path != mode.project.path or last.commands != digests.evaluation(mode.project):
        return False
    if mode.commands_may_fail and commit != last.commit:  # Its baseline lists the errors, which every winner changes.
        return False
    return commit in segment.proved


def _unproved(workspace: Workspace, commit: str, files: Survey, last: rows.Baseline | None) -> rows.Baseline:
    project = workspace.project
    return rows.Baseline(
        project=project.name,
        path=project.path,
        commit=commit,
        roots=workspace.repository.roots(commit),
        segment=_segment_number(project, files, last),
        commands=digests.evaluation(project),
        frozen=files.frozen_digest,
        pinned=[printable(path) for path in files.pinned],
    )


def _segment_number(project: Project, files: Survey, last: rows.Baseline | None) -> int:
    if last is None:
        return 1
    if last.commands == digests.evaluation(project) and last.frozen == files.frozen_digest:
        return last.segment
    return last.segment + 1


def _with_proof(baseline: rows.Baseline, proof: Proof) -> rows.Baseline:
    return structs.replace(
        baseline,
        value=proof.value,
        unit=proof.unit,
        heading=proof.heading,
        suite=proof.suite,
        benchmarks=proof.benchmarks,
        slow=proof.is_slow,
        detail=proof.detail,
        errors_digest=proof.errors_digest,
        leftovers=[printable(path) for path in proof.leftovers[:_MOST_LEFTOVERS]],
    )


def _hint(workspace: Workspace, commit: str, cause: CommandFailed | MetricError) -> str:
    if isinstance(cause, ClockJumps):
        return "Keep the machine awake, or mend its clock."
    if isinstance(cause, MetricError):
        return "Correct `metric` in the config, or what the command prints."
    if cause.result.timed_out:
        return "Raise `time_limit_minutes`, or make the command quicker."
    if os.strerror(errno.ENOSPC).lower() in cause.result.output.lower():
        return "Make room on the disk, or set `worktree_dir:` to a folder on a larger one."
    if workspace.sandboxed and (hint := _sandbox_hint(cause.result.output)):
        return hint
    if hint := _setup_hint(workspace, commit):
        return hint
    return "A fresh worktree has only committed files: commit a fix, or bring in more with `setup`, `copy` or `link`."


def _sandbox_hint(output: str) -> str | None:
    if hint := toolchains.sandbox_hint(output):
        return hint
    if system.THIS.refused_write in output.lower():
        return "The sandbox lets commands write only to the worktree. Add the folder that it needs to `writable`."
    return None


def _setup_hint(workspace: Workspace, commit: str) -> str | None:
    project = workspace.project
    if project.setup or project.copy or project.link:
        return None
    return toolchains.setup_hint(workspace.repository.folder, workspace.repository.entries(commit))
