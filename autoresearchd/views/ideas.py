"""A project's ideas, listed."""

from rich.text import Text

from autoresearchd.config.schema import Project
from autoresearchd.log import wording
from autoresearchd.log.fold.ideas import Idea, Ideas
from autoresearchd.views import style


def in_order(ideas: Ideas) -> list[Idea]:
    """Those that are open come first, in the order in which they will be tried."""
    ended = sorted(ideas.having("accepted", "rejected", "tried"), key=lambda idea: idea.id)
    return [*ideas.having("selected"), *ideas.having("proposed"), *ideas.having("parked"), *ended]


def as_lines(project: Project, ideas: list[Idea]) -> list[Text]:
    if not ideas:
        return [style.text(f"No ideas yet. Add one: {wording.command('idea', project, 'TEXT')}")]
    width = max(len(str(idea.id)) for idea in ideas)
    return [
        style.text(f"{idea.id:>{width}}  ", style.coloured(idea.status, 8), f"  {idea.text}", (_trail(idea), "dim"))
        for idea in ideas
    ]


def _trail(idea: Idea) -> str:
    return f"  (from {f'#{idea.by}' if idea.by else 'you'}" + (
        f", tried in #{idea.experiment})" if idea.experiment else ")"
    )
