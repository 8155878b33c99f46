"""What one turn of a project's loop works with."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autoresearchd.agents import registry
from autoresearchd.agents.protocol import Agent
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import printable
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Project
from autoresearchd.git.repository import Repository
from autoresearchd.log import rows
from autoresearchd.log.fold.history import Past
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Progress
from autoresearchd.workspace.workspace import Workspace


@dataclass
class Job:
    config: Config
    config_file: Path
    project: Project
    log: Log
    progress: Progress
    fix: bool = False  # `run --fix`: findings are repaired.
    diff: bool = False  # `run --diff`: an audit that begins reads only what has changed.
    at_head: bool = False  # `run --fail-on`: the commit that is checked out is audited, wherever the branch is.

    @property
    def name(self) -> str:
        return self.project.name

    @property
    def past(self) -> Past:
        return self.log.past(self.name)

    @property
    def repository(self) -> Repository:
        return self.workspace.repository

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.config, self.config_file, self.project, self.past.time_factor, at_head=self.at_head)

    @cached_property
    def agent(self) -> Agent:
        return registry.create(self.project.agent)

    def conditions(self) -> str:
        """Changes with what a person would change to lift a block: the config, or the branch."""
        try:
            tip = self.workspace.tip()
        except Failure as error:
            tip = printable(str(error))
        return digests.digest(self.project, self.config.sandbox, self.config.budget, tip)

    def block(self, detail: str) -> None:
        new, old = (
            rows.Block(project=self.name, detail=printable(detail), conditions=self.conditions()),
            self.past.block,
        )
        if old is None or (old.detail, old.conditions) != (new.detail, new.conditions):
            self.log.append(new)
