"""The agents by `agent.kind`: for `claude`, the class `Claude` in `claude.py`. The schema lists the kinds."""

from importlib import import_module

from autoresearchd.agents.protocol import Agent
from autoresearchd.config import schema


def create(settings: schema.Agent) -> Agent:
    agent: Agent = getattr(import_module(f"{__package__}.{settings.kind}"), settings.kind.capitalize())(settings)
    return agent
