"""`doctor`'s checks of a project's files: which are frozen, and what the agent could edit or read to fake a gain."""

from collections.abc import Iterator
from fnmatch import fnmatch

from pathspec import GitIgnoreSpec

from autoresearchd.base.text import count, listing, printable
from autoresearchd.config import scrutiny
from autoresearchd.config.schema import Project
from autoresearchd.modes.judge import config_checks
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.setup.doctor.metric_printers import find_printers
from autoresearchd.setup.doctor.own_inputs import find_inputs
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.scope.path_rules import is_outside, is_within
from autoresearchd.workspace.scope.survey import Survey, explain_links
from autoresearchd.workspace.workspace import Workspace

_MOST_FROZEN_LISTED = 8


def check_files(workspace: Workspace, files: Survey, commit: str, unit: str) -> Iterator[Diagnosis]:
    """`unit` is the metric's, as far as the log knows it."""
    project = workspace.project
    tracked = list(workspace.repository.entries(commit))
    yield _check_frozen(project, files, tracked)
    if files.links_out:
        yield Diagnosis("links", Level.WARNING, explain_links(files.links_out))
    if uncommitted := config_checks.uncommitted(project, workspace.repository):
        yield Diagnosis("commits", Level.WARNING, uncommitted)
    yield from _check_metric(workspace, files, commit, unit)
    yield from _check_inputs(workspace, files, commit)
    yield from _check_holdout(project, tracked)


def _check_frozen(project: Project, files: Survey, tracked: list[str]) -> Diagnosis:
    frozen = [path for path in files.frozen if not is_outside(path)]
    values = {"frozen": _printable(frozen), "editable": len(files.editable)}
    text = f"{listing(frozen, _MOST_FROZEN_LISTED) or 'none'}; the agent may edit {count(len(files.editable), 'file')}"
    if project.new_tests:
        text += f", and add {listing(project.new_tests)}"
    if warning := _unmatched_patterns_warning(project, tracked):
        return Diagnosis("frozen", Level.WARNING, f"{text}. {warning}", values)
    return Diagnosis("frozen", Level.OK, text, values)


def _unmatched_patterns_warning(project: Project, tracked: list[str]) -> str | None:
    patterns_by_key = {"scope": project.scope, "frozen": project.frozen}
    for key, patterns in patterns_by_key.items():
        unmatched = [pattern for pattern in patterns if not _matches_any(pattern, tracked)]
        if unmatched:
            return f"In `{key}`, {listing(unmatched)} matches no tracked file. Correct it, unless it is for new files."
    return None


def _matches_any(pattern: str, paths: list[str]) -> bool:
    spec = GitIgnoreSpec.from_lines([pattern.removeprefix("!")])
    return any(spec.match_files(paths))


def _check_metric(workspace: Workspace, files: Survey, commit: str, unit: str) -> Iterator[Diagnosis]:
    """Warn if the agent may edit a file that prints the metric."""
    project = workspace.project
    editable = set(files.editable)
    exposed = sorted(find_printers(workspace.repository, project.metric, commit) & editable)
    if not exposed:
        return
    problem = f"{listing(exposed)} seems to print the metric, and the agent may edit it, so it could print any number."
    advice = _metric_advice(project, unit, can_freeze=len(exposed) < len(editable))
    yield Diagnosis("metric", Level.WARNING, f"{problem} {advice}", {"files": _printable(exposed)})


def _metric_advice(project: Project, unit: str, *, can_freeze: bool) -> str:
    """Say what to do about it. Files cannot be frozen if that would leave nothing to edit."""
    if can_freeze:
        return "Add it to `frozen`, or move the printing to a file that is."
    advice = "read the diffs of winners, or have a frozen file print the metric."
    if scrutiny.of(project, unit).has_critic:
        return f"Only the critic looks for that: {advice}"
    return f"Set `critic: true`: {advice}"


def _check_inputs(workspace: Workspace, files: Survey, commit: str) -> Iterator[Diagnosis]:
    if not workspace.project.has_metric:
        return
    if exposed := find_inputs(workspace.repository, files, commit):
        text = (
            f"The benchmark seems to take {listing(exposed)} as its input, so the agent could win by shrinking that. "
            "Have it read a copy that is listed in `frozen`."
        )
        yield Diagnosis("inputs", Level.WARNING, text, {"files": _printable(exposed)})


def _check_holdout(project: Project, tracked: list[str]) -> Iterator[Diagnosis]:
    """Warn if the agent can read a file that only the holdout uses."""
    if not project.holdout:
        return
    # A file that the visible commands name too, such as the script that both run, is no secret.
    secret = command_words.named_paths([project.holdout]) - command_words.named_paths(project.commands)
    exposed = [path for path in tracked if _is_named(path, secret)]
    if not exposed:
        return
    text = (
        f"The holdout uses {listing(exposed)}, which git tracks, so the agent can read it and fit its change to it. "
        "Move it out of the repository, and give its full path in `holdout`."
    )
    yield Diagnosis("holdout", Level.WARNING, text, {"files": _printable(exposed)})


def _is_named(path: str, names: set[str]) -> bool:
    """Whether one of `names` is this file, a folder above it, or a glob that matches it."""
    return is_within(path, names) or any(fnmatch(path, name) for name in names)


def _printable(paths: list[str]) -> list[str]:
    return [printable(path) for path in paths]
