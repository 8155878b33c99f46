"""Proving that a workload reads the worktree, spends its time in the project's code, and is quiet enough."""

from msgspec import structs

from autoresearchd.base.errors import Blocked
from autoresearchd.config.schema import Project
from autoresearchd.experiment.profile import base_profile, profiles
from autoresearchd.log import rows, wording
from autoresearchd.measure import smallest_gain
from autoresearchd.measure.probes.probe import Probe, Unusable
from autoresearchd.measure.runner import SEED_VARIABLE
from autoresearchd.worker.rehearsal import Rehearsal

_LEAST_SHARE = 0.5
_MUST_SHOW = 0.10


def prove(workload: Probe, beside: Rehearsal, project: Project) -> list[str]:
    """Try a workload out, and say what that showed. `project` has it as its metric. Raises Unusable."""
    if not any(SEED_VARIABLE.encode() in content for content in workload.files.values()):
        raise Unusable(f"does not draw its inputs from {SEED_VARIABLE}")
    rehearsal = beside.with_project(structs.replace(project, verify_isolation=True, profile=True))
    commit = rehearsal.workspace.tip()
    try:
        baseline = rehearsal.prove_baseline(commit)
    except Blocked as problem:
        raise Unusable(f"fails its trial. {problem}") from None
    takes = f"It takes {wording.number(baseline.value or 0.0, baseline.unit or ' s')}, and reads the worktree's code."
    return [takes, _where_time_goes(rehearsal, baseline), _noise(rehearsal)]


def _where_time_goes(rehearsal: Rehearsal, baseline: rows.Baseline) -> str:
    profile = base_profile.of_candidate(baseline.commit, baseline, rehearsal.workspace, rehearsal.progress)
    share = profile.editable_share
    if share is None:
        return "No profile could be taken, so check yourself that it spends its time in your code."
    shown = profiles.describe(profile, rehearsal.log.past)
    if share < _LEAST_SHARE:
        raise Unusable(f"spends only {share:.0%} of its time in the project's code\n{shown}")
    return f"It spends {share:.0%} of its time in the project's code.\n\n{shown}\n"


def _noise(rehearsal: Rehearsal) -> str:
    project = rehearsal.workspace.project
    segment = rehearsal.log.past.segment
    noise = smallest_gain.describe(project, segment) or "not known yet"
    if smallest_gain.is_above(project.blind_limit or _MUST_SHOW, project, segment):
        raise Unusable(f"is too noisy: {noise}")
    return f"Its noise is {noise}."
