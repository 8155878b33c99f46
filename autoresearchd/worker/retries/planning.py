"""Planning the next retry: one that the user has asked for, or one that is due by itself."""

from typing import NamedTuple

from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config
from autoresearchd.experiment.baseline import baseline, sight
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Plan
from autoresearchd.gate import gate
from autoresearchd.log import reader, rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Action, Retry
from autoresearchd.modes.choice import Modes
from autoresearchd.worker.policy import Policy
from autoresearchd.worker.retries import choice, schedule
from autoresearchd.worker.winners.stack import HeldWinners
from autoresearchd.workspace.workspace import Workspace


class PlannedRetry(NamedTuple):
    plan: Plan  # Its `start` row is in the log.
    earlier: rows.Experiment


class RetryPlanner:
    def __init__(
        self, config: Config, workspace: Workspace, log: ProjectLog, progress: Progress, modes: Modes, policy: Policy
    ) -> None:
        self._config = config
        self._project = workspace.project
        self._workspace = workspace
        self._log = log
        self._progress = progress
        self._modes = modes
        self._policy = policy
        self._held = HeldWinners(workspace, log, progress, modes)

    def asked_for(self) -> PlannedRetry | None:
        """Plan the user's oldest request. One that cannot be served is closed with the cause, and not tried again."""
        for number in self._log.past.retries_asked_for():
            try:
                earlier = reader.find(self._log.name, number)
                choice.require_possible(earlier, self._project, self._log.past)
                return self._plan(earlier, Retry.ASKED)
            except gate.Closed as closed:
                self._refuse(number, f"Cannot retry #{number} now: {closed}.")
            except (Failure, OSError) as error:
                self._refuse(number, str(error))
        return None

    def due(self) -> PlannedRetry | None:
        """Plan a retry of a change with no verdict, if it had won, the metric has changed or the machine is quieter."""
        if not schedule.candidates(self._config, self._log.whole.history(), self._project):
            return None
        base = self._held.next_base()
        mode = self._modes.of_project()
        mode.require_ready()
        baseline.ensure(base, mode, self._workspace, self._log, self._progress)  # This notices a new metric.
        if schedule.is_recalibration_due(self._config, self._log.whole.history(), self._project):
            with baseline.must_pass(self._workspace, base):
                sight.calibrate(base, self._workspace, self._log, self._progress)

        change = schedule.next_retry(self._config, self._log.whole.history(), self._project)
        if change is None:
            return None
        try:
            return self._plan(reader.find(self._log.name, change.id), Retry.AUTOMATIC)
        except gate.Closed:
            return None

    def _plan(self, earlier: rows.Experiment, retry: Retry) -> PlannedRetry:
        mode = self._mode_for(earlier)
        mode.require_ready()
        plan = self._policy.plan_retry(self._held.next_base(), mode, earlier, retry)
        return PlannedRetry(plan, earlier)

    def _mode_for(self, earlier: rows.Experiment) -> Mode:
        """Today's, except that repairs and the experiments of `auto_advance` may have had a mode of their own."""
        if earlier.repairs or earlier.review:
            return self._modes.named(earlier.mode)
        return self._modes.of_project()

    def _refuse(self, number: int, failure: str) -> None:
        self._log.append(rows.Request(project=self._log.name, id=number, action=Action.RETRY, failure=failure))
        self._progress.note(failure)
