"""Taking one experiment from its plan to its row in the log. `experiment/run.py` has what happens in between."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from autoresearchd.agents.protocol import Agent
from autoresearchd.base.signals import Ended
from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.authors.draft import Draft
from autoresearchd.experiment.authors.saved_patch import SavedPatch
from autoresearchd.experiment.checks.failed_runs import setup_failed
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Judged, Plan, Proposal
from autoresearchd.experiment.outcome.record import Record
from autoresearchd.experiment.outcome.winners import Conclusion
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.experiment.run import run
from autoresearchd.gate.wallet import Wallet
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.modes.choice import Modes
from autoresearchd.worker import learning
from autoresearchd.worker.hooks import Hooks
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace

MakeAuthor = Callable[[Mode, Draft, PaidAgent | None], Author]


class _Opened(NamedTuple):
    """What every experiment works with, whoever its author is."""

    plan: Plan
    mode: Mode
    note: Callable[[str], None]
    agent: PaidAgent | None
    conclude: Callable[[Judged], rows.Experiment]


@dataclass(frozen=True, kw_only=True)
class Conductor:
    workspace: Workspace
    log: ProjectLog
    progress: Progress
    modes: Modes
    hooks: Hooks
    agent: Agent | None
    block_project: Callable[[str], None]

    def conduct(self, plan: Plan, make_author: MakeAuthor) -> rows.Experiment:
        """Run an experiment whose author edits a worktree."""
        self._announce(plan)
        plan, mode, note, agent, conclude = self._open(plan)
        try:
            draft = Draft(plan, mode, self.workspace, self.log.past, note=note, block_project=self.block_project)
        except CommandFailed as failure:
            return conclude(Judged(Proposal(plan, plan.no_change), setup_failed(failure)))
        with closing(draft):
            author = make_author(mode, draft, agent)
            try:
                judged = run(plan, author, mode, note, agent)
            except Ended:
                judged = author.interrupted()
        return conclude(judged)

    def retry(self, plan: Plan, earlier: rows.Experiment) -> rows.Experiment:
        """Run an experiment whose change is the saved patch of an earlier one."""
        self.progress.listener.heading(f"#{plan.number} on {plan.base[:7]}, a retry of #{earlier.id}")
        self.progress.measuring(f"#{plan.number}: applying the patch of #{earlier.id}")
        plan, mode, note, agent, conclude = self._open(plan)
        return conclude(run(plan, SavedPatch(earlier, self.workspace), mode, note, agent))

    def _announce(self, plan: Plan) -> None:
        past = self.log.past
        heading = f"#{plan.number} on {plan.base[:7]}"
        if idea := past.ideas.known.get(plan.idea or 0):
            heading += f", idea {idea.id}: {idea.text}"
        self.progress.listener.heading(heading)
        self.progress.editing(f"#{plan.number}: preparing the worktree")
        if self.agent:  # A sweep does not change course.
            self.progress.note(past.memory.reason_to_change_course())

    def _open(self, plan: Plan) -> _Opened:
        """Start the experiment's wallet and its clock, and run the `before` hook."""
        mode = self.modes.named(plan.mode)
        wallet = Wallet(plan.project.name, plan.number, plan.allowance_usd)
        record = Record(mode, self.workspace.branch, self.progress, wallet)
        advice = self.hooks.before(plan.number)
        if not plan.retry:  # Only an author reads these.
            plan = replace(plan, advice=advice, wiki=learning.publish(self.log, self.progress))
        conclusion = Conclusion(mode, record, self.workspace, self.log, self.progress)
        return _Opened(plan, mode, record.note, self._paid_agent(plan, mode, wallet, record), conclusion.conclude)

    def _paid_agent(self, plan: Plan, mode: Mode, wallet: Wallet, record: Record) -> PaidAgent | None:
        if self.agent is None:
            return None
        return PaidAgent(
            agent=self.agent,
            plan=plan,
            wallet=wallet,
            judging_share=mode.judging_share,
            workspace=self.workspace,
            progress=self.progress,
            note=record.note,
            note_model=record.note_model,
            block_project=self.block_project,
        )
