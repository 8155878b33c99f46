"""One turn of a project's loop: an experiment, or the reason why there is none.

To follow an experiment, begin at `Turn.take`, and go on to `experiment/run.py`.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from autoresearchd.agents import registry
from autoresearchd.base.signals import Ended
from autoresearchd.config.schema import Config
from autoresearchd.experiment import baseline
from autoresearchd.experiment.author import Author
from autoresearchd.experiment.checks.failed_runs import setup_failed
from autoresearchd.experiment.draft import Draft
from autoresearchd.experiment.mode import NO_FLAGS, Mode, RunFlags
from autoresearchd.experiment.model import Judged, Plan, Proposal
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.experiment.record import Record
from autoresearchd.experiment.run import run
from autoresearchd.experiment.saved_patch import SavedPatch
from autoresearchd.experiment.winners import Conclusion
from autoresearchd.gate import gate
from autoresearchd.gate.wallet import Wallet
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation, State
from autoresearchd.modes.choice import Modes, author_of
from autoresearchd.worker import blocks, halts, learning
from autoresearchd.worker.hooks import Hooks
from autoresearchd.worker.policy import Policy
from autoresearchd.worker.regressions import Watcher
from autoresearchd.worker.retries.planning import PlannedRetry, RetryPlanner
from autoresearchd.worker.winners.settling import Settler
from autoresearchd.worker.winners.stack import HeldWinners
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace

_MOST_AGENT_ERRORS = 3

MakeAuthor = Callable[[Mode, Draft, PaidAgent | None], Author]
Hindrance = Callable[[], Situation | None]


class Turn:
    """Each turn is made anew, from the config and the repository as they then are."""

    def __init__(
        self, config: Config, workspace: Workspace, log: ProjectLog, progress: Progress, flags: RunFlags = NO_FLAGS
    ) -> None:
        self._config = config
        self._project = workspace.project
        self._workspace = workspace
        self._log = log
        self._progress = progress
        self._agent = registry.create(self._project)
        self._hooks = Hooks(self._project, log, progress)
        self._modes = Modes(workspace, log, progress, flags)
        self._policy = Policy(config, workspace, log, progress, self._modes)
        self._held = HeldWinners(workspace, log, progress, self._modes)
        self._settler = Settler(workspace, log, progress, self._modes)
        self._retries = RetryPlanner(config, workspace, log, progress, self._modes, self._policy)

    def take(self, hindrance: Hindrance = lambda: None) -> rows.Experiment | Situation:
        """`hindrance` may give a further reason not to experiment."""
        self._do_what_is_free()
        if retry := self._retries.asked_for() or self._retries.due():
            return self._retry(retry)
        if halted := self._policy.why_halted() or hindrance():
            return halted
        try:
            plan = self._plan()
        except gate.Closed as closed:
            return Situation(State.WAITING, str(closed))
        if isinstance(plan, Situation):
            return plan
        row = self.conduct(plan, author_of)
        self.follow_up(row)
        return row

    def conduct(self, plan: Plan, make_author: MakeAuthor) -> rows.Experiment:
        """Take one experiment from its plan to its row in the log."""
        mode = self._modes.named(plan.mode)
        wallet = Wallet(self._project.name, plan.number, plan.allowance_usd)
        record = Record(mode, self._workspace.branch, self._progress, wallet)
        self._announce(plan)
        plan = replace(plan, advice=self._hooks.before(plan.number), wiki=learning.publish(self._log, self._progress))
        agent = self._paid_agent(plan, mode, wallet, record)
        conclusion = Conclusion(mode, record, self._workspace, self._log, self._progress)

        try:
            draft = Draft(plan, mode, self._workspace, self._log.past, note=record.note, block_project=self._block)
        except CommandFailed as failure:
            return conclusion.conclude(Judged(Proposal(plan, plan.no_change), setup_failed(failure)))
        with closing(draft):
            author = make_author(mode, draft, agent)
            try:
                judged = run(plan, author, mode, record.note, agent)
            except Ended:
                judged = author.interrupted()
        return conclusion.conclude(judged)

    def follow_up(self, row: rows.Experiment) -> None:
        """Tell of an experiment that has ended, and act on it."""
        self._progress.listener.verdict(row)
        self._hooks.notify_of(row)
        past = self._log.past
        if row.status.is_win and (len(past.held) > 1 or past.requests):
            is_retry_at_rest = bool(row.retry) and past.is_resting  # The user has asked for that, and no more.
            self._settler.settle(lands_unasked=not is_retry_at_rest)  # What was beneath it may be free to land by now.
        if past.agent_errors >= _MOST_AGENT_ERRORS:
            self._block(f"The agent failed {_MOST_AGENT_ERRORS} times in a row, last with: {row.detail}")
        self._policy.answer_if_stuck()
        if self._modes.named(row.mode).queues_next_ideas:
            learning.queue_next_idea(self._log, row)
        self._policy.record_if_done()
        learning.publish(self._log, self._progress)
        self._hooks.after(row)

    def plan_by_hand(self, *, takes_idea: bool) -> Plan:
        """Plan an experiment whose edits come from a person's own agent. Raises gate.Closed."""
        self.settle_branch(lands_unasked=True)
        return self._policy.plan_by_hand(self._held.next_base(), takes_idea=takes_idea)

    def retry_as_asked(self) -> rows.Experiment | None:
        """Run the next retry that the user has asked for, if there is one."""
        if retry := self._retries.asked_for():
            return self._retry(retry)
        return None

    def settle_branch(self, *, lands_unasked: bool) -> None:
        """Serve the user's requests about winners, and land those that may land."""
        baseline.require_same_repository(self._workspace, self._log.past.segment)
        if obstacle := self._settler.settle(lands_unasked=lands_unasked):
            self._progress.obstacle(obstacle)

    def _do_what_is_free(self) -> None:
        """Do all that needs neither money nor an experiment."""
        if self._log.past.is_resting:
            if self._log.past.requests:
                self.settle_branch(lands_unasked=False)
            return

        self.settle_branch(lands_unasked=True)
        self._policy.look_for_new_work()
        self._policy.answer_if_stuck()
        self._policy.record_if_done()
        past = self._log.past
        if halts.is_recorded_done(self._project, past) and not past.is_resting:
            Watcher(self._modes.of_project(), self._workspace, self._log, self._progress).look(self._config)
            self._policy.record_if_done()

    def _retry(self, retry: PlannedRetry) -> rows.Experiment:
        """A retry is an experiment like any other, but needs no worktree for an author."""
        plan, earlier = retry
        mode = self._modes.named(plan.mode)
        wallet = Wallet(self._project.name, plan.number, plan.allowance_usd)
        record = Record(mode, self._workspace.branch, self._progress, wallet)
        self._progress.listener.heading(f"#{plan.number} on {plan.base[:7]}, a retry of #{earlier.id}")
        self._progress.measuring(f"#{plan.number}: applying the patch of #{earlier.id}")
        self._hooks.before(plan.number)

        agent = self._paid_agent(plan, mode, wallet, record)
        judged = run(plan, SavedPatch(earlier, self._workspace), mode, record.note, agent)
        row = Conclusion(mode, record, self._workspace, self._log, self._progress).conclude(judged)
        self.follow_up(row)
        return row

    def _plan(self) -> Plan | Situation:
        gate.require_open(self._config, self._log.whole, self._project)
        self._modes.of_project().require_ready()
        if self._agent:
            self._agent.check(self._workspace)
        return self._policy.next_plan(self._held.next_base())

    def _announce(self, plan: Plan) -> None:
        past = self._log.past
        heading = f"#{plan.number} on {plan.base[:7]}"
        if idea := past.ideas.known.get(plan.idea or 0):
            heading += f", idea {idea.id}: {idea.text}"
        self._progress.listener.heading(heading)
        self._progress.editing(f"#{plan.number}: preparing the worktree")
        if self._agent:  # A sweep does not change course.
            self._progress.note(past.memory.reason_to_change_course())

    def _paid_agent(self, plan: Plan, mode: Mode, wallet: Wallet, record: Record) -> PaidAgent | None:
        if self._agent is None:
            return None
        return PaidAgent(
            agent=self._agent,
            plan=plan,
            wallet=wallet,
            judging_share=mode.judging_share,
            workspace=self._workspace,
            progress=self._progress,
            note=record.note,
            note_model=record.note_model,
            block_project=self._block,
        )

    def _block(self, detail: str) -> None:
        blocks.block(self._config, self._project, self._log, detail)
