"""Which model Claude Code is asked for."""

import os

from autoresearchd.base import environment
from autoresearchd.config import schema

_VARIABLE = "ANTHROPIC_MODEL"


def chosen(config: schema.Agent) -> str:
    """Our config's choice, or else the one that the user's own sessions have. Empty for Claude Code's default.

    Claude Code runs without the user's settings, so it would not find theirs by itself.
    """
    choices = (
        config.model,
        environment.from_settings().get(_VARIABLE),
        os.environ.get(_VARIABLE),
        environment.claude_settings().get("model"),
    )
    for choice in choices:
        if isinstance(choice, str) and choice:
            return choice
    return ""
