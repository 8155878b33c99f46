"""Keeping the session as it should be: the overview, and one live worker for each project."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from autoresearchd.base import live, locks, paths, spawn
from autoresearchd.daemon import tmux

_OVERVIEW = ""  # Its key among the projects' names, none of which is empty.
_MARKS = {"stuck": " ?", "blocked": " !", "waiting": " ~", "paused": " =", "done": " ✓"}  # At work, it has none.
_LONGEST_BACK_OFF = 60.0
_PATIENCE = 30  # For a worker to end. It finishes a landing first.


@dataclass
class _BackOff:
    """Each restart waits twice as long as the last, until what was started has lived for a while."""

    delay: float = 0.0
    started: float = 0.0

    def allows(self) -> bool:
        age = time.monotonic() - self.started
        if age < self.delay:
            return False
        self.delay = 1.0 if age > 2 * _LONGEST_BACK_OFF else min(max(2 * self.delay, 1.0), _LONGEST_BACK_OFF)
        self.started = time.monotonic()
        return True


@dataclass
class _Window:
    size: int  # How many panes of ours it should have.
    id: str = ""
    panes: list[tmux.Pane] = field(default_factory=list)
    mark: str = ""
    back_off: _BackOff = field(default_factory=_BackOff)

    def is_alive(self) -> bool:
        return len(self.panes) == self.size and all(not pane.dead and is_running(pane.pid) for pane in self.panes)


class Windows:
    def __init__(self) -> None:
        self.session: tmux.Session | None = None
        self._windows: dict[str, _Window] = {}

    def maintain(self, projects: list[str]) -> None:
        """While all is well, this starts no process."""
        wanted = [_OVERVIEW, *projects]
        if set(wanted) != self._windows.keys() or not all(window.is_alive() for window in self._windows.values()):
            self._repair(wanted)
        for name in projects:
            self._mark(name, self._windows[name])

    def _repair(self, wanted: list[str]) -> None:
        self._look()
        for name in self._windows.keys() - set(wanted):
            if (window := self._windows.pop(name)).panes:
                tmux.close(window.id)
        for name in wanted:
            self._windows.setdefault(name, _Window(2 if name == _OVERVIEW else 1))
        self._revive([_OVERVIEW])
        self._revive(wanted[1:] if self.session else [])
        self._look()

    def _look(self) -> None:
        panes = self.session.panes() if self.session else []
        self.session = self.session if panes else None
        for window in self._windows.values():
            known = {pane.id for pane in window.panes}  # Panes that the user adds later are theirs.
            window.panes = [pane for pane in panes if pane.window == window.id and (not known or pane.id in known)]
            window.id = window.id if window.panes else ""

    def _revive(self, names: list[str]) -> None:
        """A dead pane is started again in its place. A window that has lost one is replaced."""
        windows = {name: self._windows[name] for name in names}
        due = {name: each for name, each in windows.items() if not each.is_alive() and each.back_off.allows()}
        broken = [name for name, window in due.items() if len(window.panes) != window.size]
        for pane in (pane for name in due if name not in broken for pane in due[name].panes if pane.dead):
            tmux.respawn(pane)
        for name, new in zip(broken, self._add(broken), strict=True):
            window = due[name]
            remains, window.id, window.panes, window.mark = window.id, new, [], ""
            if remains:
                tmux.close(remains)

    def _add(self, names: list[str]) -> list[str]:
        if names == [_OVERVIEW]:
            return [self._add_overview()]
        workers = [(name, _pane_command("worker", paths.tag(name))) for name in names]
        return self.session.add_windows(workers) if self.session else []

    def _add_overview(self) -> str:
        if self.session:
            (window,) = self.session.add_windows([("overview", _pane_command("log"))], first=True)
        else:
            end_session()
            self.session = tmux.Session.create("overview", _pane_command("log"))
            window = next((pane.window for pane in self.session.panes()), "@gone")
            tmux.keep_after_exit(window)
        tmux.split_off_summary(window, _pane_command("summary"))
        return window

    def _mark(self, name: str, window: _Window) -> None:
        worker = live.read(locks.of_project(name))
        mark = _MARKS.get(worker.get("state", ""), "")
        if self.session and window.id and mark != window.mark:
            window.mark = mark
            tmux.rename(window.id, name + mark)
            if worker.get("state") in ("stuck", "blocked"):
                self.session.say(f"{name} is {worker['state']}, see its window: {worker.get('detail')}")


def end_session() -> None:
    """End our session, if there is one, and wait until its workers have cleaned up."""
    session = tmux.Session.find()
    if session is None:
        return
    ours = []
    for pane in session.panes():
        with suppress(psutil.Error):
            process = psutil.Process(pane.pid)
            if not pane.dead and "autoresearchd" in process.cmdline():
                ours.append(process)
    session.kill()
    locks.wait_until(lambda: not any(is_running(process.pid) for process in ours), _PATIENCE)
    for process in ours:
        with suppress(psutil.Error):
            process.kill()  # psutil checks that the pid has not been given to another.


def is_running(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _pane_command(*arguments: str) -> list[str]:
    """A pane starts in the tmux server's environment. It takes ours from our pid, so no key passes through tmux."""
    python_path = f"PYTHONPATH={os.environ.get('PYTHONPATH', '')}"
    return ["/usr/bin/env", "-u", "PYTHONHOME", python_path, *spawn.own_command("pane", str(os.getpid()), *arguments)]
