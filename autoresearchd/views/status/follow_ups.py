"""The part of `status` that says whether accepted changes of Claude's config have helped. It reads the transcripts."""

from autoresearchd.config.schema import Project
from autoresearchd.friction.survey import survey
from autoresearchd.log import wording
from autoresearchd.log.fold.past import Past
from autoresearchd.modes.friction import follow_up
from autoresearchd.modes.friction.follow_up import FollowUp
from autoresearchd.views.status.needs import Need, NeedKind
from autoresearchd.views.status.project import ProjectStatus


def add_to(shown: ProjectStatus, project: Project, past: Past) -> None:
    follow_ups = follow_up.all_of(past.frictions, survey(project.transcripts_except))
    shown.follow_ups = [f"the friction of #{each.id} was {each}" for each in follow_ups]
    shown.needs += [_removal(project, each) for each in follow_ups if each.has_not_helped]


def _removal(project: Project, useless: FollowUp) -> Need:
    return Need(
        project=project.name,
        kind=NeedKind.SUGGESTION,
        brief="has a rule that did not help",
        detail=f"the friction of #{useless.id} was {useless}, and the rule costs context in each",
        command=wording.command("revert", project, str(useless.id)),
    )
