"""Why a worker waits, and until when. A turn runs git, so a worker that waits takes one only when it may help."""

import time
from collections.abc import Callable

from autoresearchd.base import files, locks, paths, switch
from autoresearchd.base.pace import Pace
from autoresearchd.config import snapshot
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import clock, gate, organization
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation, State
from autoresearchd.process import wardens
from autoresearchd.worker import halts, queue
from autoresearchd.worker.retries import schedule
from autoresearchd.workspace.workspace import Workspace

_MOST_POLLS = 120  # Without a turn. That bounds the delay for whatever no stamp shows.

Pause = Callable[[Project, Situation, float], None]
"""Shows why the project is halted, and passes at most so many seconds waiting for a key."""


class Waiting:
    """What a worker of the daemon's waits for, after one turn."""

    def __init__(self, config: Config, project: Project, log: ProjectLog) -> None:
        self._config = config
        self._project = project
        self._log = log
        self._workspace: Workspace | None = None
        self._branch_before: object = None

    def watch_branch(self, workspace: Workspace) -> None:
        """Call this before the turn, so that a move of the branch that comes during the turn is noticed."""
        self._workspace = workspace
        self._branch_before = self._branch()

    def hindrance(self) -> Situation | None:
        """What keeps a worker of the daemon's from experimenting, though the project itself could go on."""
        if gate.is_paid(self._project.agent):
            organization.refresh(self._config)
        history = self._log.whole.history()
        reasons = gate.reasons(self._config, history, self._project)
        if not reasons:
            reasons = queue.reasons(self._config, history, self._project)
        if not reasons:
            return None
        return Situation(State.WAITING, "; ".join(reasons))

    def wait(self, halted: Situation, pause: Pause, on_change: Callable[[Situation], None]) -> None:
        """Return when another turn is worth taking."""
        wardens.dismiss()
        poll_seconds = self._config.poll_seconds
        pace = Pace(0.5, min(5, poll_seconds))
        rows_seen = self._log.past.logged  # The turn's own rows are no news, or the worker would never rest.
        stamps_seen: dict[str, object] = {}
        next_poll = time.monotonic() + poll_seconds
        polls = 0
        while True:
            is_poll = time.monotonic() >= next_poll
            if is_poll:
                polls += 1
                next_poll = time.monotonic() + poll_seconds
                if polls >= _MOST_POLLS or self._is_worth_a_turn():
                    return

            stamps = _stamps()
            if is_poll or stamps != stamps_seen:
                if stamps["config"] != stamps_seen.get("config", "unread") and snapshot.read() != self._config:
                    return
                now = self._same_halt(halted, rows_seen)
                if now is None:
                    return
                halted = now
                stamps_seen = stamps
                on_change(halted)

            until_poll = max(next_poll - time.monotonic(), 0)
            pause(self._project, halted, min(pace.after(stamps), until_poll))

    def _same_halt(self, halted: Situation, rows_seen: int) -> Situation | None:
        """The halt in today's words, if nothing has happened that could end it."""
        if self._log.past.logged != rows_seen or switch.is_off() or not locks.is_held(locks.DAEMON):
            return None
        now = halts.halt(self._project, self._log.past) or self.hindrance()
        if now and now.state == halted.state and now.command == halted.command:
            return now
        return None

    def _is_worth_a_turn(self) -> bool:
        """Anything that the user does may free a block or a held winner, and a retry comes due with time.

        All else needs a new commit.
        """
        past = self._log.past
        if past.block or past.held or past.requests or past.tear:
            return True
        if schedule.is_anything_due(self._config, self._log.whole.history(), self._project):
            return True
        return self._branch() != self._branch_before

    def _branch(self) -> object:
        """Changes when the branch moves. A move that came outside `hours` is looked at when they begin."""
        if self._workspace is None:
            return None
        repository = self._workspace.repository
        stamps = [repository.stamp(branch) for branch in (self._workspace.branch, self._workspace.source)]
        return stamps, not clock.reasons(self._config)


def _stamps() -> dict[str, object]:
    """These files are polled, since a watch for each of many workers would use up the user's inotify instances."""
    return {
        "config": files.stamp(snapshot.file()),
        "log": files.stamp(paths.log_file()),
        "switch": files.stamp(switch.file()),
    }
