"""How the schema describes a key to the user."""

from enum import StrEnum

from msgspec import Struct


class Topic(StrEnum):
    """The table of docs/config.md that lists a key of a project."""

    GENERAL = "general"
    MEASURING = "measuring"
    CHANGES = "changes"
    WORKTREES = "worktrees"
    STOPPING = "stopping"


class Doc(Struct, frozen=True):
    """What the manual and the user's editor say about a key. The texts are Markdown, with links that start in docs/."""

    meaning: str  # Without a final full stop.
    default: str = ""  # The default in words, where the field's own would not tell the whole story.
    no_limit: str = ""  # For a limit that is off by default: the word that the user may write to say so.
    topic: Topic = Topic.GENERAL


def one_of(choices: type[StrEnum]) -> str:
    """List the choices in words: "`a`, `b` or `c`"."""
    words = [f"`{choice}`" for choice in choices]
    return ", ".join(words[:-1]) + " or " + words[-1]
