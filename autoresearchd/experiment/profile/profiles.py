"""Taking a profile of a worktree. Whatever goes wrong is told in the profile, and never raised."""

import subprocess

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import fit, headline, one_line, printable
from autoresearchd.config import scrutiny
from autoresearchd.config.scrutiny import Quantity
from autoresearchd.experiment.prompt.profile import describe
from autoresearchd.log import rows
from autoresearchd.measure.profiling import running
from autoresearchd.measure.profiling.model import LITTLE, Profile
from autoresearchd.measure.profiling.running import Subject
from autoresearchd.measure.scanner import MetricError
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.toolchains.profiler import Profiler
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

__all__ = ["Profile", "describe", "take", "why_off"]

# What a command, a profiler or a worktree may fail with.
FAULTS = (CommandFailed, MetricError, Failure, OSError, ValueError, subprocess.SubprocessError)

_MOST_PROFILERS = 2
_SECONDS_FOR_OWN_COMMAND = 300
_MOST_OUTPUT_BYTES = 2500
_NOTHING_TO_SEE = f"no file that an agent may edit is {toolchains.names(with_profiler=True)}"


def why_off(workspace: Workspace, commit: str, baseline: rows.Baseline) -> str | None:
    """Say why prompts have no profile of this commit, or return None if they have one. It runs no command."""
    project = workspace.project
    if project.profile is False:
        return "`profile` is false"
    if project.is_sweep:
        return "a sweep has no prompt"
    if baseline.slow:
        return "the metric is slow"
    if project.profile_command:
        return None
    if project.profile == "auto" and scrutiny.of(project, baseline.unit).quantity != Quantity.TIME:
        return "the metric is not known to be time"
    if not _profilers(workspace, commit, PathRules(project, baseline.pinned)):
        return _NOTHING_TO_SEE
    return None


def take(workspace: Workspace, worktree: Worktree, baseline: rows.Baseline) -> Profile:
    """Profile the measured commands in a worktree that is set up. Ask `why_off` first, and hold the machine."""
    project = workspace.project
    if command := project.profile_command:
        return _run_own_command(workspace, worktree, command)
    subject = Subject(project.measured, PathRules(project, baseline.pinned), baseline.suite)
    return _take(workspace, worktree, subject)


def failed(error: Exception) -> Profile:
    return Profile(failure=one_line(headline(str(error))))


def _take(workspace: Workspace, worktree: Worktree, subject: Subject) -> Profile:
    """Profile with one toolchain after another, until one sees the project's own code run.

    In a project of several languages, the one with the most files need not be the one that runs.
    """
    profiles = []
    for profiler in _profilers(workspace, worktree.commit, subject.rules)[:_MOST_PROFILERS]:
        try:
            profile = running.record(workspace, worktree, subject, profiler)
        except FAULTS as error:
            profile = failed(error)
        if (profile.editable_share or 0) >= LITTLE:
            return profile
        profiles.append(profile)
    return max(profiles, key=_worth, default=Profile(failure=_NOTHING_TO_SEE))


def _worth(profile: Profile) -> tuple[bool, float]:
    return not profile.failure, profile.editable_share or 0


def _profilers(workspace: Workspace, commit: str, rules: PathRules) -> list[type[Profiler]]:
    sources = filter(toolchains.is_source, workspace.repository.entries(commit))
    return toolchains.profilers_for([path for path in sources if rules.is_editable(path)])


def _run_own_command(workspace: Workspace, worktree: Worktree, command: str) -> Profile:
    seconds = min(_SECONDS_FOR_OWN_COMMAND, workspace.seconds)
    try:
        result = running.run_for(seconds, workspace, worktree, command, {})
    except FAULTS as error:
        return failed(error)
    if not result.ok:
        return failed(CommandFailed(command, result))
    output = printable(result.output).replace(f"{worktree.folder}/", "").strip("\n")
    if not output.strip():
        return Profile(failure=f"`{one_line(command)}` printed nothing")
    return Profile(profiler=f"`{one_line(command)}`", output=fit(output, _MOST_OUTPUT_BYTES))
