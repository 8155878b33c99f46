"""The profile of the base, which is taken once and kept for the prompts of all its experiments."""

from contextlib import closing, suppress

import msgspec

from autoresearchd.base import files, paths
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.experiment.model import Plan
from autoresearchd.experiment.profile import profiles
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.experiment.prompt.rounds import MOST_PROFILE_BYTES
from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.progress import Progress
from autoresearchd.log.words import Side
from autoresearchd.measure import machine
from autoresearchd.measure.profiling.model import Profile
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.workspace import Workspace


class _Kept(msgspec.Struct):
    key: str
    profile: Profile


def ensure(base: str, baseline: rows.Baseline, workspace: Workspace, progress: Progress) -> None:
    """Profile the base, unless a profile is saved.

    A failure is kept too, or each experiment would wait for it again.
    """
    project = workspace.project
    if kept(project, base, baseline) or profiles.why_off(workspace, base, baseline):
        return
    profile = of_base(base, baseline, workspace, progress)
    if profile.failure:
        progress.note(f"no profile: {profile.failure}")
    with suppress(OSError):
        data = msgspec.json.encode(_Kept(_key(project, base, baseline), profile))
        files.write_state(paths.profile_file(project.name), data)


def of_base(commit: str, baseline: rows.Baseline, workspace: Workspace, progress: Progress) -> Profile:
    return _take(commit, baseline, workspace, progress, is_base=True)


def of_candidate(commit: str, baseline: rows.Baseline, workspace: Workspace, progress: Progress) -> Profile:
    """Profile a candidate. Neither the profile nor the build is kept."""
    return _take(commit, baseline, workspace, progress, is_base=False)


def _take(commit: str, baseline: rows.Baseline, workspace: Workspace, progress: Progress, *, is_base: bool) -> Profile:
    """Profile a commit in a worktree of its own, while no project measures."""
    sides = Sides(workspace, progress, {Side.BASE: commit}, keeps_base=is_base, subject="profile")
    try:
        with machine.exclusive(progress, "profile"), closing(sides):
            worktree = sides.worktree(Side.BASE)
            sides.report("seeing where the time goes")
            return profiles.take(workspace, worktree, baseline)
    except (RunFailed, *profiles.FAULTS) as error:
        return profiles.failed(error)


def kept(project: Project, base: str, baseline: rows.Baseline) -> Profile | None:
    try:
        found = msgspec.json.decode(paths.profile_file(project.name).read_bytes(), type=_Kept)
    except (OSError, msgspec.DecodeError):
        return None
    if found.key != _key(project, base, baseline):
        return None
    return found.profile


def section(plan: Plan, past: Past) -> Section:
    """The prompt's section on the base's profile. It is empty if no profile was due."""
    profile = kept(plan.project, plan.base, plan.baseline)
    body = profiles.describe(profile, past) if profile else ""
    return Section("## Profile", body, own_room=MOST_PROFILE_BYTES)


def _key(project: Project, base: str, baseline: rows.Baseline) -> str:
    what_runs = [base, baseline.commands, baseline.slow, project.profile, project.is_sweep]
    return digests.digest([*what_runs, project.scope, project.frozen, project.unfrozen])
