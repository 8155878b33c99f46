"""What the user does with a project's ideas."""

from autoresearchd.config.schema import Project
from autoresearchd.ledger import ideas, rows, standing
from autoresearchd.ledger.log import Ledger
from autoresearchd.loop import steering
from autoresearchd.state.errors import Failure
from autoresearchd.state.text import count

_MOST_BYTES = 600
_MOST_OPEN = 500

_CHANGES = {  # From which statuses, and to which.
    "park": (("proposed", "selected", "tried", "rejected", "parked"), "parked"),
    "free": (("parked", "tried", "rejected", "proposed"), "proposed"),
    "drop": (("proposed", "selected", "parked", "tried", "rejected"), "rejected"),
}


def add(ledger: Ledger, project: Project, text: str) -> str:
    text = steering.checked(text, "An idea", _MOST_BYTES)
    with ledger.exclusive() as history:
        known = history.of(project.name).ideas
        waiting = known.having(*ideas.OPEN)
        same = next((idea for idea in waiting if idea.text.casefold() == text.casefold()), None)
        if same and same.status == "selected":
            return f"That is idea {same.id}, which is being tried now."
        if len(waiting) >= _MOST_OPEN:
            raise Failure(f"{_MOST_OPEN} ideas are waiting already. See `{standing.command('idea', project)}`.")
        number = same.id if same else known.last_id + 1
        ledger.append(rows.Idea(project=project.name, id=number, text=text))
    return _placed(ledger, project, number)


def change(ledger: Ledger, project: Project, action: str, number: int) -> str:
    """An idea that the user frees is theirs from then on, and so goes first."""
    sources, status = _CHANGES[action]
    with ledger.exclusive() as history:
        idea = history.of(project.name).ideas.known.get(number)
        if idea is None or idea.status not in sources:
            cause = (
                f"Idea {number} is {idea.status}, so there is nothing to {action}"
                if idea
                else f"There is no idea {number}"
            )
            raise Failure(f"{cause}. See `{standing.command('idea', project)}`.")
        running = f" Experiment #{idea.experiment} goes on with it." * (idea.status == "selected")
        by = None if action == "free" else idea.by
        ledger.append(rows.Idea(project=project.name, id=number, text=idea.text, status=status, by=by))
    return _placed(ledger, project, number) if action == "free" else f"Idea {number} is {status}.{running}"


def _placed(ledger: Ledger, project: Project, number: int) -> str:
    ahead = sum(idea.by is None and idea.id < number for idea in ledger.past(project.name).ideas.having("proposed"))
    place = f"waits behind {count(ahead, 'other')}" if ahead else "is next"
    return f"Idea {number} {place}.{steering.rest_note(ledger, project)}"
