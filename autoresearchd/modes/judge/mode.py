"""`judge`: for what has no metric. A fresh agent compares the files before and after."""

from collections.abc import Sequence
from typing import ClassVar

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import bullets
from autoresearchd.experiment.bench import Check
from autoresearchd.experiment.checks import commands, critic, limits
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Plan
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import wording
from autoresearchd.modes.judge import config_checks, votes

# Those that ask no model.
FREE_CHECKS = (
    *limits.ALL,
    commands.pass_on_candidate,
    commands.did_not_pass_by_luck,
    commands.left_evaluation_alone,
    config_checks.keeps_config_sound,
    critic.is_more_than_a_seed,
)


class Judge(Mode):
    name = "judge"
    checks: ClassVar[Sequence[Check]] = (
        *FREE_CHECKS,
        votes.is_preferred,
        critic.approves,
    )
    judging_share = 0.4

    def require_ready(self) -> None:
        if self.project.measured:
            raise Blocked("The commands that are measured would not be run.")

    def prepare(self, base: str) -> None:
        if warning := config_checks.uncommitted(self.project, self._workspace.repository):
            self._progress.note(warning)

    def brief(self, plan: Plan) -> list[Section]:
        lead = (
            "## How it is judged\n\nA judge compares the files before and after, blind, and must prefer "
            "yours every time. The criteria:"
        )
        return [Section(lead, bullets(votes.criteria(self.project)), 2), self._checks_section()]

    def needs_the_machine(self) -> bool:
        return self.project.runs_commands

    def checks_not_previewed(self) -> dict[str, list[Check]]:
        paid = [check for check in self.all_checks if check not in (*FREE_CHECKS, critic.approves)]
        return {self.name: paid} | super().checks_not_previewed()

    def _checks_section(self) -> Section:
        lines = []
        if self.project.unmeasured:
            lines.append(f"These must pass: {wording.commands(self.project.unmeasured)}.")
        if self.project.edits_claude_config:
            lines.append("Front matter must stay valid, and every file that is referred to must exist.")
        return Section("## Checks", bullets(lines))
