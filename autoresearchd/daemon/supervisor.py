"""The daemon: one for each user. It watches the config, and keeps the session up once the gate has opened."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autoresearchd.base import files, live, locks, paths, signals, switch
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.pace import Pace
from autoresearchd.base.text import one_line
from autoresearchd.claude_code import news
from autoresearchd.config import snapshot
from autoresearchd.config.load import load
from autoresearchd.config.schema import Config
from autoresearchd.config.watch import watching
from autoresearchd.daemon import control, service, tmux, windows
from autoresearchd.daemon.awake import Awake
from autoresearchd.gate import gate, organization
from autoresearchd.git.repository import folder_problem
from autoresearchd.log.log import Log
from autoresearchd.worker import halts, recovery

_TICK, _IDLE_TICK = 1.0, 10.0
_SETTLE = 0.2  # An editor may empty the file before it writes, and an empty config would close every window.


def main(config_file: Path) -> None:
    signals.raise_on_end()
    try:
        stamp, config = files.stamp(config_file), _first_config(config_file)  # Before a working daemon is ended.
        with _sole_daemon() as lock:
            live.write(locks.DAEMON, **_identity(config_file))
            news.note_refusal(config_file, None)
            _Supervisor(config_file, stamp, config).run(lock)
    except locks.Taken:
        raise Failure(f"A daemon is already running (pid {live.read(locks.DAEMON).get('pid')}).") from None
    except signals.Ended:
        pass


def _first_config(file: Path) -> Config:
    try:
        tmux.require_installed()
        return load(file)
    except Failure as error:
        news.note_refusal(file, one_line(str(error), 400))
        raise


@contextmanager
def _sole_daemon() -> Iterator[int]:
    """The service takes over from a daemon that was started otherwise. To fail would have systemd restart it."""
    with ExitStack() as stack:
        while True:
            try:
                lock = stack.enter_context(locks.hold(locks.DAEMON, patience=locks.MOMENT))
                break
            except locks.Taken:
                if not service.is_service() or live.read(locks.DAEMON).get("service"):
                    raise
                control.end_daemon()
        yield lock


def _identity(config_file: Path) -> dict[str, object]:
    return {"pid": os.getpid(), "config": str(config_file), "service": service.is_service()}


class _Supervisor:
    def __init__(self, config_file: Path, stamp: object, config: Config) -> None:
        self._file, self._stamp = config_file, stamp
        self._config, self._config_error = config, ""
        self._ledger = Log()
        self._awake = Awake()
        self._windows: windows.Windows | None = None  # None until the gate has opened.
        self._next_look = 0.0
        self._problem = ""
        self._told: dict[str, object] = {}

    def run(self, lock: int) -> None:
        """Until it is asked to end, or the state folder is deleted: after that, `stop` could not find it."""
        snapshot.write(self._config)
        self._clear_away()
        pace = Pace(_TICK, _IDLE_TICK)
        try:
            with watching([self._file, switch.file()]) as changes:
                while locks.is_in_place(locks.DAEMON, lock):
                    self._tick()
                    service.notify("READY=1\nWATCHDOG=1")
                    seen = [files.stamp(paths.log_file()), files.stamp(paths.live_dir()), self._stamp]
                    changes.wait(min(pace.after(seen), max(self._config.poll_seconds, _TICK)))
        finally:
            service.notify("STOPPING=1")
            self._awake.release()
            self._clear_away()

    def _tick(self) -> None:
        try:
            self._reload()
            self._survey()
            self._maintain()
        except (Failure, OSError) as error:
            self._problem = str(error)
        session = bool(self._windows and self._windows.session)
        told = _identity(self._file) | {"ready": True, "session": session}
        told |= {"off": switch.is_off(), "config_error": self._config_error or None, "problem": self._problem or None}
        if told != self._told or not live.file(locks.DAEMON).exists():
            self._told = told
            live.write(locks.DAEMON, **told)

    def _reload(self) -> None:
        if files.stamp(self._file) != self._stamp:
            while (stamp := files.stamp(self._file)) != self._stamp:
                self._stamp = stamp
                time.sleep(_SETTLE)
            try:
                self._config, self._config_error, self._next_look = load(self._file), "", 0.0
            except UsageError as error:
                self._config_error = str(error)
            snapshot.write(self._config)
        elif not snapshot.file().exists():
            snapshot.write(self._config)

    def _survey(self) -> None:
        """Work is pending while a project waits for nothing but the gate, which opens by itself."""
        stamp, history = files.stamp(paths.log_file()), self._ledger.history()
        asking, is_pending = {}, False
        for project in self._config.projects:
            past = history.of(project.name)
            halted = halts.halt(project, past)
            state = halted.state if halted else "blocked" if folder_problem(project.path) else None
            if state == "blocked" or (state == "stuck" and project.stuck.action == "ask"):
                asking[project.name] = state
            is_pending = is_pending or state is None or bool(past.open)
        news.note_questions(asking, stamp)
        self._awake.keep(is_pending and self._config.keep_awake and not switch.is_off())

    def _maintain(self) -> None:
        if switch.is_off():
            self._next_look = 0.0
            if self._windows:
                self._clear_away()
            return
        if self._windows is None and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + self._config.poll_seconds
            organization.refresh(self._config)
            if not gate.reasons(self._config, self._ledger.history()):
                self._windows = windows.Windows()
        if self._windows:
            self._windows.maintain([project.name for project in self._config.projects])
            self._problem = "" if self._windows.session else self._problem

    def _clear_away(self) -> None:
        """A session from before is never adopted: its workers have the environment of a daemon that has gone."""
        self._windows = None
        windows.end_session()
        recovery.recover_all(self._config, self._ledger)
