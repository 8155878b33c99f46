"""The daemon: one for each user. It watches the config, and keeps the session up once the gate has opened."""

import os
import time
from pathlib import Path

from autoresearchd.config import snapshot
from autoresearchd.config.load import load
from autoresearchd.config.watch import watching
from autoresearchd.daemon import tmux, windows
from autoresearchd.gate import gate
from autoresearchd.ledger.log import Ledger
from autoresearchd.loop import recovery
from autoresearchd.state import files, live, locks, signals, switch
from autoresearchd.state.errors import Failure, UsageError

_TICK = 1.0
_SETTLE = 0.2  # An editor may empty the file before it writes, and an empty config would close every window.


def main(config_file: Path) -> None:
    tmux.require_installed()
    signals.raise_on_end()
    try:
        with locks.hold(locks.DAEMON, patience=locks.MOMENT):
            live.write(locks.DAEMON, pid=os.getpid(), config=str(config_file))
            _Supervisor(config_file).run()
    except locks.Taken:
        raise Failure(f"A daemon is already running (pid {live.read(locks.DAEMON).get('pid')}).") from None
    except signals.Ended:
        pass


class _Supervisor:
    def __init__(self, config_file: Path) -> None:
        self._file, self._stamp = config_file, files.stamp(config_file)
        self._config, self._config_error = load(config_file), ""
        self._ledger = Ledger()
        self._windows: windows.Windows | None = None  # None until the gate has opened.
        self._next_look = 0.0
        self._problem = ""
        self._told: dict[str, object] = {}

    def run(self) -> None:
        snapshot.write(self._config)
        self._clear_away()
        try:
            with watching([self._file, switch.file()]) as changes:
                while True:
                    self._tick()
                    changes.wait(_TICK)
        finally:
            self._clear_away()

    def _tick(self) -> None:
        try:
            self._reload()
            self._maintain()
        except (Failure, OSError) as error:
            self._problem = str(error)
        session = bool(self._windows and self._windows.session)
        told: dict[str, object] = {"pid": os.getpid(), "config": str(self._file), "ready": True, "session": session}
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

    def _maintain(self) -> None:
        if switch.is_off():
            self._next_look = 0.0
            if self._windows:
                self._clear_away()
            return
        if self._windows is None and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + self._config.poll_seconds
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
