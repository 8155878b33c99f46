"""What the user does with a project's ideas. Each function returns the message for the user."""

from enum import StrEnum

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold import ideas
from autoresearchd.log.fold.ideas import Idea
from autoresearchd.log.log import Log
from autoresearchd.log.words import IdeaStatus
from autoresearchd.worker import steering

_MOST_BYTES = 600
_MOST_OPEN = 500


class Change(StrEnum):
    """What the user can do with an idea that is known."""

    PARK = "park"
    FREE = "free"
    DROP = "drop"


_STATUS_AFTER = {
    Change.PARK: IdeaStatus.PARKED,
    Change.FREE: IdeaStatus.PROPOSED,
    Change.DROP: IdeaStatus.REJECTED,
}
_ALWAYS_CHANGEABLE = (IdeaStatus.PROPOSED, IdeaStatus.PARKED, IdeaStatus.TRIED, IdeaStatus.REJECTED)


def add(log: Log, project: Project, text: str) -> str:
    """Propose an idea in the user's name. If an open one has the same text, that one becomes theirs."""
    text = steering.checked(text, "An idea", _MOST_BYTES)
    with log.exclusive() as history:
        known = history.of(project.name).ideas
        open_ideas = known.having(*ideas.OPEN)
        same = with_text(open_ideas, text)
        if same and same.status == IdeaStatus.SELECTED:
            return f"That is idea {same.id}, which is being tried now."
        if len(open_ideas) >= _MOST_OPEN:
            raise Failure(f"{_MOST_OPEN} ideas are waiting already. See `{wording.command('idea', project)}`.")
        number = same.id if same else known.last_id + 1
        log.append(rows.Idea(project=project.name, id=number, text=text))
    return _place_in_line(log, project, number)


def change(log: Log, project: Project, action: Change, number: int) -> str:
    """Park, free or drop an idea."""
    status = _STATUS_AFTER[action]
    see = f"See `{wording.command('idea', project)}`."
    with log.exclusive() as history:
        idea = history.of(project.name).ideas.known.get(number)
        if idea is None:
            raise Failure(f"There is no idea {number}. {see}")
        if not _is_allowed(action, idea):
            raise Failure(f"Idea {number} is {idea.status}, so there is nothing to {action}. {see}")
        by = idea.by
        if action == Change.FREE:
            by = None  # It is the user's from now on, and so goes first.
        log.append(rows.Idea(project=project.name, id=number, text=idea.text, status=status, by=by))
    if action == Change.FREE:
        return _place_in_line(log, project, number)
    if idea.status == IdeaStatus.SELECTED:
        return f"Idea {number} is {status}. Experiment #{idea.experiment} goes on with it."
    return f"Idea {number} is {status}."


def with_text(candidates: list[Idea], text: str) -> Idea | None:
    for idea in candidates:
        if idea.text.casefold() == text.casefold():
            return idea
    return None


def _is_allowed(action: Change, idea: Idea) -> bool:
    if idea.status == IdeaStatus.SELECTED:
        return action != Change.FREE
    return idea.status in _ALWAYS_CHANGEABLE


def _place_in_line(log: Log, project: Project, number: int) -> str:
    """Say when one of the user's ideas will be tried."""
    proposed = log.past(project.name).ideas.having(IdeaStatus.PROPOSED)
    ahead = [idea for idea in proposed if idea.by is None and idea.id < number]
    note = steering.unread_note(log, project)
    if ahead:
        return f"Idea {number} waits behind {count(len(ahead), 'other')}.{note}"
    return f"Idea {number} is next.{note}"
