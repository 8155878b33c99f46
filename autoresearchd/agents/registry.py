"""Making a project's agent. `config/kinds.py` has the table of agents."""

from autoresearchd.agents.protocol import Agent
from autoresearchd.config.schema import Project


def create(project: Project) -> Agent | None:
    """Make the project's agent. A sweep has none."""
    if project.is_sweep:
        return None
    agent: Agent = project.agent.kind.implementation()(project.agent)
    return agent
