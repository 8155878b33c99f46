"""The agents by `agent.kind`: for `claude`, the class `Claude` in `claude.py`. The schema lists the kinds."""

from autoresearchd.agents.protocol import Agent
from autoresearchd.agents.sweep import Sweep
from autoresearchd.config import schema


def create(settings: schema.Agent) -> Agent:
    agent: Agent = Sweep(settings) if settings.kind == "sweep" else settings.kind.implementation()(settings)
    return agent
