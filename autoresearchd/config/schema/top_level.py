"""The keys at the top of the config."""

from typing import Annotated

from msgspec import Struct, field

from autoresearchd.config import values as v
from autoresearchd.config.schema.agent import Agent
from autoresearchd.config.schema.doc import Doc
from autoresearchd.config.schema.project import Project
from autoresearchd.config.schema.spending import DAILY_ALLOWANCE_USD, Budget, Threshold


class Config(Struct, kw_only=True):
    projects: Annotated[list[Project], Doc("The projects, each with the keys of [a project](#a-project)")] = []
    token_threshold: Annotated[
        Threshold,
        Doc("What must be left for you, or no experiment starts"),
    ] = field(default_factory=Threshold)
    budget: Annotated[Budget, Doc("The caps on spending")] = field(default_factory=Budget)
    agent: Annotated[Agent, Doc("The program that makes the changes")] = field(default_factory=Agent)
    sandbox: Annotated[v.FlagOrAuto, Doc("`true`, `false`, or `auto`: on where it works")] = "auto"
    notify: Annotated[str | None, Doc("A command that gets one JSON event on stdin, and has 30 seconds")] = None
    hours: Annotated[
        v.Hours | None,
        Doc('Start experiments only in this local range: `"22:00-07:00"`', no_limit="always"),
    ] = None
    keep_awake: Annotated[
        v.Flag,
        Doc("[Hold off sleep](install.md#staying-awake) on mains power while work is pending"),
    ] = True
    poll_seconds: Annotated[
        v.Positive,
        Doc("How often a closed gate, a blocked project or a held winner is looked at again"),
    ] = 30.0

    @property
    def daily_usd(self) -> float:
        """The daily cap. `budget.daily_usd` stays empty unless the user wrote it, which matters on a subscription."""
        if self.budget.daily_usd is None:
            return self.token_threshold.api_budget_usd + DAILY_ALLOWANCE_USD
        return self.budget.daily_usd

    def project(self, name: str) -> Project | None:
        for project in self.projects:
            if project.name == name:
                return project
        return None
