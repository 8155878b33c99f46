"""Every key of the config, with its type, its default and what it means.

The reader, the JSON Schema and the tables of docs/config.md all follow from these classes. After a change here, run
`make docs`. A default that depends on other keys is empty here, and is filled in by `resolve`.
"""

from autoresearchd.config.schema.agent import Agent, Parameter, Rates
from autoresearchd.config.schema.measurement import Case, Guard, Metric
from autoresearchd.config.schema.project import Project
from autoresearchd.config.schema.spending import Budget, Organization, Threshold
from autoresearchd.config.schema.steering import Hooks, Stop, Stuck
from autoresearchd.config.schema.top_level import Config

__all__ = [
    "Agent",
    "Budget",
    "Case",
    "Config",
    "Guard",
    "Hooks",
    "Metric",
    "Organization",
    "Parameter",
    "Project",
    "Rates",
    "Stop",
    "Stuck",
    "Threshold",
]
