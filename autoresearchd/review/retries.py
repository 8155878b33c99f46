"""`retry`: requests in the log, served here or by whoever is running the project."""

import time
from dataclasses import dataclass, field

from autoresearchd.base import live, locks
from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config
from autoresearchd.experiment.baseline import baseline
from autoresearchd.log import reader, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import State
from autoresearchd.log.words import Action
from autoresearchd.worker import recovery
from autoresearchd.worker.retries import choice, schedule
from autoresearchd.worker.turn import Turn
from autoresearchd.workspace.workspace import Workspace

_PATIENCE = 20  # Seconds to wait for a worker that shows no sign of having seen a request.


@dataclass
class Retried:
    """What has come of the requests."""

    experiments: list[rows.Experiment] = field(default_factory=list)  # The new ones.
    failures: list[str] = field(default_factory=list)
    left_to_worker: list[int] = field(default_factory=list)


class Retrier:
    def __init__(self, config: Config, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self._config = config
        self._project = workspace.project
        self._workspace = workspace
        self._log = log
        self._progress = progress

    def retry(self, numbers: list[int]) -> Retried:
        """Retry these experiments, or with none the undecided. Raises Failure at once if any cannot be retried."""
        baseline.require_same_repository(self._workspace, self._log.past.segment)
        numbers = list(dict.fromkeys(numbers)) or self._undecided()
        for number in numbers:
            choice.require_possible(reader.find(self._log.name, number), self._project, self._log.past)

        cursor = reader.Cursor()
        with self._log.whole.exclusive():
            reader.experiments(cursor)  # It now stands at the end of the log.
            self._log.append(*[self._request(number) for number in numbers])
        try:
            self._see_served(numbers)
        except BaseException:
            self._withdraw(numbers)
            raise
        return self._outcome(numbers, [row for row in cursor.advance() if row.project == self._log.name])

    def _undecided(self) -> list[int]:
        numbers = [each.id for each in schedule.undecided(self._project, self._log.past)]
        if not numbers:
            by_id = wording.command("retry", self._project, "ID")
            see = wording.command("log", self._project)
            raise Failure(
                f"{self._log.name} has nothing undecided. For another experiment, run `{by_id}`; see `{see}`."
            )
        return numbers

    def _see_served(self, numbers: list[int]) -> None:
        """Serve the requests, or wait while a worker does. An author may take hours, so that is not waited for."""
        deadline = time.monotonic() + _PATIENCE
        while self._unfinished(numbers) and time.monotonic() < deadline:
            try:
                self._serve_here()
            except locks.Taken:  # Trying for the lock took a moment, which paces this loop.
                if any(not start.retry for start in self._log.past.open.values()):
                    return
                if self._is_worker_busy():
                    deadline = time.monotonic() + _PATIENCE

    def _serve_here(self) -> None:
        with recovery.claim(self._log.name, self._project, self._log.whole):
            turn = Turn(self._config, self._workspace, self._log, self._progress)
            turn.settle_branch(lands_unasked=not self._log.past.is_resting)
            while turn.retry_as_asked():
                turn.settle_branch(lands_unasked=False)  # Requests about winners are left for the lock's holder.

    def _is_worker_busy(self) -> bool:
        worker = live.of_holder(locks.of_project(self._log.name)) or {}
        return bool(self._log.past.open) or worker.get("state") == State.MEASURING

    def _unfinished(self, numbers: list[int]) -> list[int]:
        past = self._log.past
        running = [start.revisits for start in past.open.values()]
        return [number for number in numbers if number in past.retries_asked_for() or number in running]

    def _withdraw(self, numbers: list[int]) -> None:
        """Keep the next worker from serving what this command was stopped from doing."""
        for number in self._log.past.retries_asked_for():
            if number in numbers:
                self._log.append(self._request(number, failure="the command that asked for it has ended"))

    def _request(self, number: int, failure: str = "") -> rows.Request:
        return rows.Request(project=self._log.name, id=number, action=Action.RETRY, failure=failure)

    def _outcome(self, numbers: list[int], logged_since: list[rows.Known]) -> Retried:
        retried = Retried(left_to_worker=self._unfinished(numbers))
        started = [row.id for row in logged_since if isinstance(row, rows.Start) and row.revisits in numbers]
        for experiment in reader.fold_experiments(logged_since):
            if experiment.id in started:
                retried.experiments.append(experiment)
        for row in logged_since:
            if isinstance(row, rows.Request) and row.id in numbers and row.failure:
                retried.failures.append(row.failure)
        return retried
