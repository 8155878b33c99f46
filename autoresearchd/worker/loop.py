"""The loop of one project: in the foreground for `run`, or in a tmux pane for the daemon."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autoresearchd.base import locks, switch
from autoresearchd.base.errors import Blocked, Failure, UsageError
from autoresearchd.config import snapshot
from autoresearchd.config.api_keys import protect_keys
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.mode import NO_FLAGS, Mode, RunFlags
from autoresearchd.gate import gate
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Reason
from autoresearchd.modes.choice import Modes, require_flags_allowed
from autoresearchd.worker import blocks, halts, recovery
from autoresearchd.worker.hooks import Event, Hooks
from autoresearchd.worker.turn import Turn
from autoresearchd.worker.waiting import Pause, Waiting
from autoresearchd.worker.winners import catching_up
from autoresearchd.workspace import remains
from autoresearchd.workspace.workspace import Workspace


class Worker:
    """What both loops share. `config` and `project` are renewed before each turn."""

    def __init__(
        self,
        config_file: Path,
        config: Config,
        project: Project,
        log: ProjectLog,
        progress: Progress,
        flags: RunFlags = NO_FLAGS,
    ) -> None:
        self.config = config
        self.project = project
        self._config_file = config_file
        self._log = log
        self._progress = progress
        self._flags = flags
        self._announced: Event | None = None
        self._remains_told: list[Path] = []

    def workspace(self) -> Workspace:
        time_factor = self._log.past.time_factor
        return Workspace(self.config, self._config_file, self.project, time_factor, at_head=self._flags.at_head)

    def _adopt(self, config: Config | None) -> bool:
        """Work from a config, if it still has this project."""
        if config is None:
            return False
        project = config.project(self._log.name)
        if project is None:
            return False
        self.config = config
        self.project = project
        return True

    def _take_turn(self, waiting: Waiting | None = None) -> rows.Experiment | Situation:
        """A failure blocks the project, and is raised as Blocked."""
        past = self._log.past
        if past.is_resting and not past.requests and (halted := halts.halt(self.project, past)):
            with suppress(Failure, OSError):  # The repository may be the very thing that is wrong.
                self._catch_up(waiting)
            return halted
        with blocks.on_failure(self.config, self.project, self._log):
            workspace = self.workspace()
            turn = Turn(self.config, workspace, self._log, self._progress, self._flags)
            if waiting is None:
                result = turn.take()
            else:
                waiting.watch_branch(workspace)
                result = turn.take(waiting.hindrance)
        self._tell_of_remains()
        return result

    def _tell_of_remains(self) -> None:
        for folder in remains.of(self.project.name):
            if folder not in self._remains_told:
                self._remains_told.append(folder)
                self._progress.note(remains.describe([folder]))

    def _catch_up(self, waiting: Waiting | None) -> None:
        """Keep the log of a project that rests true to the branch."""
        past = self._log.past
        if not (past.wins or past.tear) or past.path != self.project.path:
            return
        workspace = self.workspace()
        if waiting:
            waiting.watch_branch(workspace)
        catching_up.catch_up(self.project, workspace.repository, self._log)

    def _announce(self, halted: Situation | None) -> None:
        """Tell `notify` of a halt, once for as long as it lasts."""
        if halted is None:
            self._announced = None
            return
        event = self._event(halted)
        if event and event != self._announced:
            Hooks(self.project, self._log, self._progress).notify(event, halted.detail)
        self._announced = event

    def _event(self, halted: Situation) -> Event | None:
        if halted.state == State.STUCK:
            return Event.QUESTION
        if halted.state == State.BLOCKED:
            return Event.BLOCKED
        history = self._log.whole.history()
        is_at_gate = halted.state == State.WAITING and not halted.command
        is_spent = gate.is_out_of_money(self.config, history, self.project.agent) and not history.reserved_usd()
        if is_at_gate and is_spent:
            return Event.BUDGET
        return None


class ForegroundWorker(Worker):
    """The loop behind `run`. It returns when the project halts, and never waits."""

    def run(self, experiments: int | None) -> Situation | None:
        """Run so many experiments, or until something halts the project, which is then returned."""
        stand_in = recovery.stand_in(self.project)
        recovery.recover_if_abandoned(stand_in.name, stand_in, self._log.whole)
        with recovery.claim(self.project.name, self.project, self._log.whole):
            blocks.lift(self._log)
            halted = self._run_up_to_date(experiments)
            at_the_end = halted or halts.halt(self.project, self._log.past)
            self._announce(at_the_end)
        if _is_done(at_the_end):
            return at_the_end
        return halted

    def _run_up_to_date(self, experiments: int | None) -> Situation | None:
        """Work that was finished on an older commit, such as an audit, is taken up again."""
        with suppress(Failure):  # The first turn reports it.
            if self._log.past.done and self._mode().is_outdated():
                self._begin_again()
        before = self._log.past.experiments
        halted = self._take_turns(experiments)
        if not (_is_done(halted) and self._mode().is_overtaken()):
            return halted

        self._begin_again()
        self._flags = replace(self._flags, diff=True)
        if experiments is not None:
            experiments -= self._log.past.experiments - before
        return self._take_turns(experiments)

    def _take_turns(self, experiments: int | None) -> Situation | None:
        done = 0
        while done != experiments:
            if done and not self._read_config_again():
                return Situation(State.IDLE, "it is no longer in the config")
            try:
                result = self._take_turn()
            except Blocked as error:
                self._announce(Situation(State.BLOCKED, str(error)))
                raise
            done += 1
            if isinstance(result, Situation):
                return result
            if self._log.past.block:
                return halts.halt(self.project, self._log.past)
            if result.reason == Reason.RATE_LIMITED and done != experiments:
                return self._rate_limited(result)
        return None

    def _read_config_again(self) -> bool:
        """Returns whether the project is still in the config. As for the daemon, a broken save changes nothing."""
        from autoresearchd.config.load import load  # The daemon's workers have no need of the YAML parser.

        try:
            config = load(self._config_file)
        except UsageError as error:
            self._progress.note(f"going on with the last good config: {error}")
            return True
        if not self._adopt(config):
            return False
        require_flags_allowed(self.project, self._flags)
        return True

    def _rate_limited(self, row: rows.Experiment) -> Situation:
        reasons = gate.reasons(self.config, self._log.whole.history(), self.project)
        return Situation(State.WAITING, "; ".join(reasons) or f"rate limited: {row.detail}")

    def _mode(self) -> Mode:
        return Modes(self.workspace(), self._log, self._progress, self._flags).of_project()

    def _begin_again(self) -> None:
        self._log.append(rows.Resume(project=self.project.name, renew=True))


class DaemonWorker(Worker):
    """The loop in a pane of the daemon's. When the project halts, it waits."""

    def serve(self, pause: Pause) -> None:
        """Work for as long as the daemon lives and its config names the project."""
        if not self._follow_daemon():
            return
        self._progress.listener.situation(Situation(State.WAITING, "another process is running this project"))
        with recovery.claim(self.project.name, self.project, self._log.whole, patience=None):
            blocks.lift(self._log)
            while self._follow_daemon():
                waiting = Waiting(self.config, self.project, self._log)
                halted = self._step(waiting)
                self._announce(halted)
                if halted:
                    waiting.wait(halted, pause, on_change=self._announce)

    def _follow_daemon(self) -> bool:
        if switch.is_off() or not locks.is_held(locks.DAEMON):
            return False
        return self._adopt(snapshot.read())

    def _step(self, waiting: Waiting) -> Situation | None:
        protect_keys(self.config)
        blocks.lift_if_changed(self.config, self.project, self._log)
        try:
            result = self._take_turn(waiting)
        except Blocked:  # It is in the log by now.
            return halts.halt(self.project, self._log.past)
        if isinstance(result, Situation):
            return result
        return None


def _is_done(situation: Situation | None) -> bool:
    return situation is not None and situation.state == State.DONE
