"""`doctor`'s word on where the time goes, and on whether an agent can get at it."""

from autoresearchd.config.schema import Project
from autoresearchd.experiment.profile import base_profile, profiles
from autoresearchd.experiment.prompt.profile import place
from autoresearchd.log import rows
from autoresearchd.measure.profiling.model import LITTLE, Profile
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.worker.rehearsal import Rehearsal

_MOST_FUNCTIONS = 3
_MOST_OUTPUT_LINES = 5


def check_profile(project: Project, rehearsal: Rehearsal, baseline: rows.Baseline, commit: str) -> Diagnosis:
    if reason := profiles.why_off(rehearsal.workspace, commit, baseline):
        return Diagnosis("profile", Level.OK, f"off, as {reason}", {"on": False})
    profile = base_profile.kept(project, commit, baseline)
    if profile is None or profile.failure:
        profile = base_profile.of_base(commit, baseline, rehearsal.workspace, rehearsal.progress)
    level, text = _judge(profile)
    return Diagnosis("profile", level, text, {"on": True, "editable_share": profile.editable_share})


def _judge(profile: Profile) -> tuple[Level, str]:
    if profile.failure:
        advice = "Agents will go without one. `profile` can be a command of yours, or `false`."
        return Level.WARNING, f"none could be taken: {profile.failure}. {advice}"
    if profile.editable_share is None:
        start = profile.output.splitlines()[:_MOST_OUTPUT_LINES]
        return Level.OK, "\n".join([f"the output of {profile.profiler}, which begins:", *start])

    share = f"{profile.editable_share:.0%} of the {profile.counts} is in or called from code that an agent may edit"
    hottest = [f"{each.own:4.0%} {each.name} ({place(each)})" for each in profile.functions[:_MOST_FUNCTIONS]]
    if profile.editable_share < LITTLE:
        advice = "Measure a command that gives that code more to do, or widen `scope`."
        return Level.WARNING, "\n".join([f"only {share}. {advice}", *hottest])
    return Level.OK, "\n".join([share, *hottest])
