"""What the user does with a project's ideas."""

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold import ideas
from autoresearchd.log.log import Log
from autoresearchd.worker import steering

_MOST_BYTES = 600
_MOST_OPEN = 500

_CHANGES = {  # From which statuses, and to which.
    "park": (("proposed", "selected", "tried", "rejected", "parked"), "parked"),
    "free": (("parked", "tried", "rejected", "proposed"), "proposed"),
    "drop": (("proposed", "selected", "parked", "tried", "rejected"), "rejected"),
}


def add(log: Log, project: Project, text: str) -> str:
    text = steering.checked(text, "An idea", _MOST_BYTES)
    with log.exclusive() as history:
        known = history.of(project.name).ideas
        waiting = known.having(*ideas.OPEN)
        same = next((idea for idea in waiting if idea.text.casefold() == text.casefold()), None)
        if same and same.status == "selected":
            return f"That is idea {same.id}, which is being tried now."
        if len(waiting) >= _MOST_OPEN:
            raise Failure(f"{_MOST_OPEN} ideas are waiting already. See `{wording.command('idea', project)}`.")
        number = same.id if same else known.last_id + 1
        log.append(rows.Idea(project=project.name, id=number, text=text))
    return _placed(log, project, number)


def change(log: Log, project: Project, action: str, number: int) -> str:
    """An idea that the user frees is theirs from then on, and so goes first."""
    sources, status = _CHANGES[action]
    with log.exclusive() as history:
        idea = history.of(project.name).ideas.known.get(number)
        if idea is None or idea.status not in sources:
            cause = (
                f"Idea {number} is {idea.status}, so there is nothing to {action}"
                if idea
                else f"There is no idea {number}"
            )
            raise Failure(f"{cause}. See `{wording.command('idea', project)}`.")
        running = f" Experiment #{idea.experiment} goes on with it." * (idea.status == "selected")
        by = None if action == "free" else idea.by
        log.append(rows.Idea(project=project.name, id=number, text=idea.text, status=status, by=by))
    return _placed(log, project, number) if action == "free" else f"Idea {number} is {status}.{running}"


def _placed(log: Log, project: Project, number: int) -> str:
    ahead = sum(idea.by is None and idea.id < number for idea in log.past(project.name).ideas.having("proposed"))
    place = f"waits behind {count(ahead, 'other')}" if ahead else "is next"
    return f"Idea {number} {place}.{steering.rest_note(log, project)}"
