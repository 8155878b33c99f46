"""One turn of a project's loop: an experiment, or the reason why there is none.

To follow an experiment, begin at `Turn.take`, and go on to `conducting.py` and `experiment/run.py`.
"""

from collections.abc import Callable

from autoresearchd.agents import registry
from autoresearchd.config.schema import Config
from autoresearchd.experiment.baseline import baseline
from autoresearchd.experiment.mode import NO_FLAGS, RunFlags
from autoresearchd.experiment.model import Plan
from autoresearchd.gate import gate
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation, State
from autoresearchd.modes.choice import Modes, author_of
from autoresearchd.worker import blocks, halts, learning
from autoresearchd.worker.conducting import Conductor, MakeAuthor
from autoresearchd.worker.hooks import Hooks
from autoresearchd.worker.policy import Policy
from autoresearchd.worker.regressions import Watcher
from autoresearchd.worker.retries.planning import PlannedRetry, RetryPlanner
from autoresearchd.worker.winners.settling import Settler
from autoresearchd.worker.winners.stack import HeldWinners
from autoresearchd.workspace.workspace import Workspace

_MOST_AGENT_ERRORS = 3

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
        self._conductor = Conductor(
            workspace=workspace,
            log=log,
            progress=progress,
            modes=self._modes,
            hooks=self._hooks,
            agent=self._agent,
            block_project=self._block,
        )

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
        return self.conduct(plan, author_of)

    def conduct(self, plan: Plan, make_author: MakeAuthor) -> rows.Experiment:
        """Run an experiment, and follow it up."""
        row = self._conductor.conduct(plan, make_author)
        self._follow_up(row)
        return row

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
        row = self._conductor.retry(retry.plan, retry.earlier)
        self._follow_up(row)
        return row

    def _follow_up(self, row: rows.Experiment) -> None:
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

    def _plan(self) -> Plan | Situation:
        gate.require_open(self._config, self._log.whole, self._project)
        self._modes.of_project().require_ready()
        if self._agent:
            self._agent.check(self._workspace)
        return self._policy.next_plan(self._held.next_base())

    def _block(self, detail: str) -> None:
        blocks.block(self._config, self._project, self._log, detail)
