"""The daemon: one for each user. It watches the config, and keeps the session up once the gate has opened."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autoresearchd.base import disk, files, live, locks, paths, signals, switch
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.pace import Pace
from autoresearchd.base.text import one_line, printable
from autoresearchd.claude_code import news
from autoresearchd.config import snapshot
from autoresearchd.config.choices import StuckAction
from autoresearchd.config.schema import Config, Project
from autoresearchd.config.watch import watching
from autoresearchd.daemon import control, handover, output, tmux, windows
from autoresearchd.daemon.awake import Awake
from autoresearchd.daemon.reloading import ConfigFile
from autoresearchd.daemon.service import inside
from autoresearchd.gate import gate, organization
from autoresearchd.git.repository import folder_problem
from autoresearchd.log.fold.past import Past
from autoresearchd.log.log import Log
from autoresearchd.log.situation import State
from autoresearchd.worker import halts, recovery
from autoresearchd.worker.retries import schedule

_TICK_SECONDS = 1.0
_IDLE_TICK_SECONDS = 10.0
_LONGEST_REFUSAL = 400


def main(config_file: Path) -> None:
    signals.raise_on_end()
    output.trim()  # On a broken config, no daemon gets as far as a tick.
    try:
        file = _check_prerequisites(config_file)  # Before a working daemon is ended.
        with _sole_daemon() as lock:
            live.write(locks.DAEMON, **_identity(config_file))
            news.note_refusal(config_file, None)
            _Supervisor(file).run(lock)
    except locks.Taken:
        raise Failure(f"A daemon is already running (pid {live.read(locks.DAEMON).get('pid')}).") from None
    except signals.Ended:
        pass


def main_under_launchd(config_file: Path) -> None:
    """launchd restarts after any exit code but 0, and that would not mend a wrong config."""
    inside.become_launchd_agent()
    try:
        main(config_file)
    except UsageError as error:
        print(printable(str(error)), file=sys.stderr)


class _Supervisor:
    def __init__(self, file: ConfigFile) -> None:
        self._file = file
        self._log = Log()
        self._awake = Awake()
        self._windows: windows.Windows | None = None  # None until the gate has opened, or a retry needs no gate.
        self._next_gate_look = 0.0
        self._problem = ""
        self._published: dict[str, object] = {}

    @property
    def _config(self) -> Config:
        return self._file.config

    def run(self, lock: int) -> None:
        """Work until asked to end, or until the state folder is deleted, after which `stop` could not find us."""
        snapshot.write(self._config)
        handover.serve()
        self._clear_away()
        pace = Pace(_TICK_SECONDS, _IDLE_TICK_SECONDS)
        try:
            with watching([self._file.path, switch.file()]) as changes:
                while locks.is_in_place(locks.DAEMON, lock):
                    self._tick()
                    inside.notify("READY=1\nWATCHDOG=1")
                    changes.wait(self._seconds_to_next_tick(pace))
        finally:
            inside.notify("STOPPING=1")
            self._awake.release()
            self._clear_away()

    def _tick(self) -> None:
        try:
            if self._file.reload():
                self._next_gate_look = 0.0
            self._survey()
            self._maintain_session()
        except (Failure, OSError) as error:
            self._problem = str(error)
        self._publish()
        output.trim()

    def _seconds_to_next_tick(self, pace: Pace) -> float:
        stamps = [files.stamp(paths.log_file()), files.stamp(paths.live_dir()), self._file.stamp]
        longest = max(self._config.poll_seconds, _TICK_SECONDS)
        return min(pace.after(stamps), longest)

    def _survey(self) -> None:
        """Tell the hook which projects wait for the user, and keep the machine awake while any has work to do."""
        log_stamp = files.stamp(paths.log_file())
        history = self._log.history()
        questions = {}
        has_work = False
        for project in self._config.projects:
            past = history.of(project.name)
            state = _halted_state(project, past)
            if state and _needs_the_user(project, state):
                questions[project.name] = state
            if state is None or past.open:  # To wait for the gate counts as work, since it opens by itself.
                has_work = True
        news.note_questions(questions, log_stamp)
        self._awake.keep(has_work and self._config.keep_awake and not switch.is_off())

    def _maintain_session(self) -> None:
        if switch.is_off():
            self._next_gate_look = 0.0
            if self._windows:
                self._clear_away()
            return
        if self._windows is None and time.monotonic() >= self._next_gate_look:
            self._look_at_gate()
        if self._windows:
            self._windows.maintain([project.name for project in self._config.projects])
        if self._has_session():
            self._problem = ""

    def _look_at_gate(self) -> None:
        self._next_gate_look = time.monotonic() + self._config.poll_seconds
        organization.refresh(self._config)
        history = self._log.history()
        may_retry = any(schedule.candidates(self._config, history, project) for project in self._config.projects)
        if may_retry or not gate.reasons(self._config, history):
            self._windows = windows.Windows()

    def _has_session(self) -> bool:
        return self._windows is not None and self._windows.session is not None

    def _publish(self) -> None:
        """Keep the daemon's live file up to date, for `start` and `status`."""
        fields = _identity(self._file.path) | {
            "ready": True,
            "session": self._has_session(),
            "off": switch.is_off(),
            "config_error": self._file.error or None,
            "problem": self._disk_problem() or self._problem or None,
        }
        if fields != self._published or not live.file(locks.DAEMON).exists():
            is_written = live.write(locks.DAEMON, **fields)
            self._published = fields if is_written else {}

    def _disk_problem(self) -> str | None:
        if problem := disk.problem(paths.state_dir()):
            return f"{problem}. Work goes on once there is room."
        return None

    def _clear_away(self) -> None:
        """End the session, and recover its experiments.

        Workers from before are never adopted: they have the environment of a daemon that has gone.
        """
        self._windows = None
        windows.end_session()
        handover.remove_pipes()
        recovery.recover_all(self._config, self._log)


def _check_prerequisites(config_file: Path) -> ConfigFile:
    """Look for tmux and read the config. If either fails, leave the cause for the hook to tell."""
    try:
        tmux.require_installed()
        return ConfigFile(config_file)
    except Failure as error:
        news.note_refusal(config_file, one_line(str(error), _LONGEST_REFUSAL))
        raise


@contextmanager
def _sole_daemon() -> Iterator[int]:
    """Hold the daemon's lock, and yield its descriptor. Raises Taken if another daemon keeps it."""
    with ExitStack() as stack:
        lock = None
        while lock is None:
            try:
                lock = stack.enter_context(locks.hold(locks.DAEMON, patience=locks.MOMENT))
            except locks.Taken:
                if not _may_take_over():
                    raise
                control.end_daemon()
        yield lock


def _may_take_over() -> bool:
    """The service takes over from a daemon that was started otherwise. If it failed, its manager would restart it."""
    return inside.is_service() and not live.read(locks.DAEMON).get("service")


def _identity(config_file: Path) -> dict[str, object]:
    return {"pid": os.getpid(), "config": str(config_file), "service": inside.is_service()}


def _halted_state(project: Project, past: Past) -> State | None:
    """The state of a project that cannot go on, or None if at most the gate holds it up."""
    if halted := halts.halt(project, past):
        return halted.state
    if folder_problem(project.path):
        return State.BLOCKED
    return None


def _needs_the_user(project: Project, state: State) -> bool:
    if state == State.STUCK:
        return project.stuck.action == StuckAction.ASK
    return state == State.BLOCKED
