"""The agents by `agent.kind`."""

from collections.abc import Callable

from autoresearchd.agents.claude import Claude
from autoresearchd.agents.codex import Codex
from autoresearchd.agents.command import Command
from autoresearchd.agents.protocol import Agent
from autoresearchd.agents.sweep import Sweep
from autoresearchd.config import schema

_KINDS: dict[str, Callable[[schema.Agent], Agent]] = {
    "claude": Claude,
    "codex": Codex,
    "command": Command,
    "sweep": Sweep,
}


def create(settings: schema.Agent) -> Agent:
    return _KINDS[settings.kind](settings)
