"""`judge` with `cases`: Claude config is measured, by how many tasks an agent gets right under it."""

import os
from dataclasses import replace

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import bullets, one_line
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.checks import critic, gain
from autoresearchd.experiment.mode import Proof
from autoresearchd.experiment.model import PASSED, Lost, Plan, Proposal, Result
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows
from autoresearchd.log.words import Side
from autoresearchd.modes.judge import votes
from autoresearchd.modes.judge.mode import FREE_CHECKS, Judge
from autoresearchd.modes.judge.pass_rate import PassRate
from autoresearchd.workspace.scope.survey import Survey


def passes_more_cases(proposal: Proposal, bench: Bench) -> Result:
    if proposal.earlier_win:
        return votes.carry_over(proposal.earlier_win, proposal, bench)
    meter = PassRate(bench.agent, bench.workspace, held_out=False)
    result = gain.beats_base_with(meter, proposal, bench)
    failed = meter.failures_under(bench.sides.worktree(Side.CANDIDATE))
    if isinstance(result, Lost) and failed and not result.detail:
        return replace(result, detail=f"under the change these cases failed: {', '.join(map(str, failed))}")
    return result


def passes_more_held_out_cases(proposal: Proposal, bench: Bench) -> Result:
    if proposal.earlier_win:
        return PASSED
    return gain.shows_on_holdout_with(PassRate(bench.agent, bench.workspace, held_out=True), proposal, bench)


class Cases(Judge):
    name = "cases"
    checks = (
        *FREE_CHECKS,
        passes_more_cases,
        passes_more_held_out_cases,
        critic.approves,
    )
    judging_share = 0.7

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        for case in self.project.cases:
            if not os.path.isdir(case.folder):
                folder = paths.shorten(case.folder)
                raise Blocked(f"A case's folder, {folder}, does not exist. Create it, or correct `cases`.")
        return super().prove(baseline, files, earlier)

    def brief(self, plan: Plan) -> list[Section]:
        lead = (
            "## Measurement\n\nAn agent does tasks under this config, before and after your change, and more of them "
            "must pass their checks. That must also hold for tasks that you cannot see. Those that you can:"
        )
        numbered = enumerate(self.project.cases, 1)
        seen = [f"{number}: {one_line(case.prompt, 400)}" for number, case in numbered if not case.holdout]
        return [Section(lead, bullets(seen), 2), self._checks_section()]

    def needs_the_machine(self) -> bool:
        return False  # Its runs mostly wait for a model.
