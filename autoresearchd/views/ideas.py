"""A project's ideas, listed."""

from rich.text import Text

from autoresearchd.config.schema import Project
from autoresearchd.log import wording
from autoresearchd.log.fold.ideas import Idea, Ideas
from autoresearchd.log.words import IdeaStatus
from autoresearchd.views import style

_STATUS_WIDTH = len(IdeaStatus.PROPOSED)


def in_order(ideas: Ideas) -> list[Idea]:
    """List the open ideas in the order in which they will be tried, and then those that have ended."""
    ended = ideas.having(IdeaStatus.ACCEPTED, IdeaStatus.REJECTED, IdeaStatus.TRIED)
    return [
        *ideas.having(IdeaStatus.SELECTED),
        *ideas.having(IdeaStatus.PROPOSED),
        *ideas.having(IdeaStatus.PARKED),
        *sorted(ended, key=lambda idea: idea.id),
    ]


def as_lines(project: Project, ideas: list[Idea]) -> list[Text]:
    if not ideas:
        return [style.text(f"No ideas yet. Add one: {wording.command('idea', project, 'TEXT')}")]
    id_width = max(len(str(idea.id)) for idea in ideas)
    return [_line(idea, id_width) for idea in ideas]


def _line(idea: Idea, id_width: int) -> Text:
    return style.text(
        f"{idea.id:>{id_width}}  ",
        style.coloured(idea.status, _STATUS_WIDTH),
        f"  {idea.text}",
        (f"  ({_history(idea)})", "dim"),
    )


def _history(idea: Idea) -> str:
    if idea.source:
        return f"as {idea.source} has it"
    author = f"#{idea.by}" if idea.by else "you"
    if idea.experiment:
        return f"from {author}, tried in #{idea.experiment}"
    return f"from {author}"
