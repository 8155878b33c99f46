"""Measuring two of the user's own commits as a verdict would. Nothing is logged, and no branch moves."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import one_line
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.baseline import sight
from autoresearchd.git.repository import Repository
from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Side
from autoresearchd.measure import commits, machine
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.sides import BASE_FIRST, Sides
from autoresearchd.stats.comparison import Outcome
from autoresearchd.worker.rehearsal import Rehearsal, rehearse
from autoresearchd.workspace.scope.survey import survey

_SUBJECT = "compare"
_OTHER_EVALUATION = "The tests or benchmarks differ between the two commits, and each was measured with its own."


class Compared(Struct):
    base: str
    candidate: str
    outcome: Outcome
    metric: rows.Measurement
    notes: list[str]


def compare(
    config: Config,
    file: Path,
    project: Project,
    past: Past,
    revisions: tuple[str, str],
    on_phase: Callable[[str], None],
) -> Compared:
    """Measure two revisions against each other.

    The first revision is the base. A gain means that the second is better.
    """
    if not project.has_metric:
        raise UsageError(f"{project.name} has no metric to compare by. Give it `benchmarks` or a `metric`.")
    repository = Repository(project.path)
    base, candidate = (_commit_named(repository, revision) for revision in revisions)
    both = {Side.BASE: base, Side.CANDIDATE: candidate}

    with rehearse(config, file, project, on_phase) as rehearsal:
        segment = _segment(rehearsal, past, base)
        sides = Sides(rehearsal.workspace, rehearsal.progress, both, subject=_SUBJECT)
        try:
            with machine.exclusive(rehearsal.progress, _SUBJECT), closing(sides):
                comparison = commits.CommitComparison(sides, segment)
                comparison.prepare(*BASE_FIRST)
                outcome, metric = comparison.decide()
        except RunFailed as failure:
            raise Failure(f"{both[failure.side][:7]} cannot be measured: {failure}") from None

    notes = []
    if comparison.why_in_turn:
        notes.append(f"They were measured in turn, as {comparison.why_in_turn}.")
    if survey(repository, project, base).frozen_digest != survey(repository, project, candidate).frozen_digest:
        notes.append(_OTHER_EVALUATION)
    return Compared(base, candidate, outcome, metric, notes)


def _commit_named(repository: Repository, revision: str) -> str:
    commit = repository.find_commit(revision)
    if commit is None:
        where = paths.shorten(repository.root)
        raise UsageError(f"{one_line(revision)!r} is no commit of {where}. Name a branch, a tag or a commit.")
    return commit


def _segment(rehearsal: Rehearsal, past: Past, base: str) -> Segment:
    """What is known of the metric and its noise. If the log does not tell, it is learned on the base."""
    project = rehearsal.workspace.project
    known = past.segment.baseline
    is_current = known is not None and known.commands == digests.evaluation(project)
    if is_current and not sight.needs_calibration(project, past):
        return past.segment
    rehearsal.prove_baseline(base)
    return rehearsal.log.past.segment
