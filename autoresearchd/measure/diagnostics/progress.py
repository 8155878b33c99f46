"""Compares a candidate's errors with its base's, over all of a project's commands."""

from collections import Counter
from collections.abc import Sequence

from autoresearchd.measure.diagnostics.change import Change, fewer_ran
from autoresearchd.measure.diagnostics.model import STAGES, Error, Run, Stage, Tally


def is_progress(base: Sequence[Run], candidate: Sequence[Run]) -> bool:
    """Tells whether some error is shown to be gone, while nothing got worse and no error dropped out of sight."""
    changes = _changes(base, candidate)
    if _first_regression(changes):
        return False
    if any(change.hides_errors for change in changes):
        return False
    return any(change.fixed for change in changes)


def regression(base: Sequence[Run], candidate: Sequence[Run]) -> str | None:
    """Describes the first way in which the candidate is worse than the base, if there is one."""
    return _first_regression(_changes(base, candidate))


def fewer_tests(base: Run, candidate: Run) -> str | None:
    """Describes the loss if the candidate runs fewer tests than the base. A skipped test has not run."""
    for tool, before in base.notes.tallies.items():
        after = candidate.notes.tallies.get(tool, Tally())
        if loss := fewer_ran(tool, before, after):
            return loss
    return None


def in_order(runs: Sequence[Run]) -> list[Error]:
    """Lists the errors of all runs, sorted by stage."""
    errors = []
    for run in runs:
        errors += run.errors
    return sorted(errors, key=lambda error: STAGES.index(error.stage))


def counts(runs: Sequence[Run]) -> dict[str, int]:
    """Counts the errors of each stage."""
    by_stage = Counter(error.stage for error in in_order(runs))
    return {stage.value: by_stage[stage] for stage in Stage}


def _changes(base: Sequence[Run], candidate: Sequence[Run]) -> list[Change]:
    return [Change(before, after) for before, after in zip(base, candidate, strict=True)]


def _first_regression(changes: list[Change]) -> str | None:
    build_was_fixed = any(change.fixes_build for change in changes)
    for change in changes:
        if problem := change.regression(build_was_fixed):
            return problem
    return None
