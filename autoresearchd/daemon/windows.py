"""Keeping the session as it should be: the overview, and one live worker for each project."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from autoresearchd.base import live, locks, paths, spawn
from autoresearchd.daemon import tmux
from autoresearchd.daemon.pane import PaneKind
from autoresearchd.log.situation import State

_OVERVIEW = ""  # Its key among the projects' names, none of which is empty.
_OVERVIEW_PANES = 2  # The log and the summary.
_NO_WINDOW = "@gone"  # An id that tmux refuses. It would take an empty one for the current window.

# What follows a project's name in the name of its window. One that is at work has no mark.
_MARKS = {State.STUCK: " ?", State.BLOCKED: " !", State.WAITING: " ~", State.PAUSED: " =", State.DONE: " ✓"}

_SHORTEST_BACK_OFF = 1.0
_LONGEST_BACK_OFF = 60.0
_HEALTHY_SECONDS = 2 * _LONGEST_BACK_OFF
_PATIENCE = 30  # For a worker to end. It finishes a landing first.

# These are read as a pane starts, and are gone before it runs any command.
_SPARING_MEMORY = (
    "MALLOC_MMAP_THRESHOLD_=131072",  # glibc's default. Left unset, it grows, and large blocks are not given back.
    "PYTHONNODEBUGRANGES=1",  # Tracebacks have lines, but no columns.
)


@dataclass
class _BackOff:
    """Each restart waits twice as long as the last, until what was started has lived for a while."""

    delay: float = 0.0
    started: float = 0.0

    def is_over(self) -> bool:
        return time.monotonic() - self.started >= self.delay

    def note_start(self) -> None:
        now = time.monotonic()
        if now - self.started > _HEALTHY_SECONDS:
            self.delay = _SHORTEST_BACK_OFF
        else:
            doubled = max(2 * self.delay, _SHORTEST_BACK_OFF)
            self.delay = min(doubled, _LONGEST_BACK_OFF)
        self.started = now


@dataclass
class _Window:
    size: int  # How many panes of ours it should have.
    id: str = ""  # Empty while tmux has no such window.
    panes: list[tmux.Pane] = field(default_factory=list)
    mark: str = ""
    back_off: _BackOff = field(default_factory=_BackOff)

    def has_all_panes(self) -> bool:
        return len(self.panes) == self.size

    def is_alive(self) -> bool:
        return self.has_all_panes() and all(not pane.dead and is_running(pane.pid) for pane in self.panes)

    def update(self, session_panes: list[tmux.Pane]) -> None:
        """Pick this window's panes out of those that the session has now."""
        panes = [pane for pane in session_panes if pane.window == self.id]
        self.panes = panes
        if not panes:
            self.id = ""

    def respawn_dead_panes(self) -> None:
        for pane in self.panes:
            if pane.dead:
                tmux.respawn(pane)

    def move_to(self, new_id: str) -> None:
        """Stand for a new window of tmux from now on."""
        self.id = new_id
        self.panes = []
        self.mark = ""


class Windows:
    def __init__(self) -> None:
        self.session: tmux.Session | None = None
        self._windows: dict[str, _Window] = {}

    def maintain(self, projects: list[str]) -> None:
        """Give each project a live window that shows its state. While all is well, this starts no process."""
        if not self._is_in_order(projects):
            self._repair(projects)
        for name in projects:
            self._show_state(name)

    def _is_in_order(self, projects: list[str]) -> bool:
        if self._windows.keys() != {_OVERVIEW, *projects}:
            return False
        return all(window.is_alive() for window in self._windows.values())

    def _repair(self, projects: list[str]) -> None:
        self._follow_config(projects)
        self._look()
        self._revive([_OVERVIEW])  # This makes the session, if need be.
        if self.session:
            self._revive(projects)
        self._look()

    def _look(self) -> None:
        """Ask tmux which of our panes it has, and close those whose window was replaced, dropped or left half made."""
        panes = []
        if self.session:
            panes = self.session.panes()
        in_use = {window.id for window in self._windows.values()}
        for pane in panes:
            if pane.window not in in_use:
                tmux.close(pane)
        if not any(pane.window in in_use for pane in panes):
            self.session = None
        for window in self._windows.values():
            window.update(panes)

    def _follow_config(self, projects: list[str]) -> None:
        """Drop the entries of projects that have left the config, and make one for each that has come."""
        for name in self._windows.keys() - {_OVERVIEW, *projects}:
            del self._windows[name]
        self._windows.setdefault(_OVERVIEW, _Window(_OVERVIEW_PANES))
        for name in projects:
            self._windows.setdefault(name, _Window(size=1))

    def _revive(self, names: list[str]) -> None:
        """Start each dead pane again in its place, and replace each window that has lost a pane."""
        broken = []
        for name in names:
            window = self._windows[name]
            if window.is_alive() or not window.back_off.is_over():
                continue
            window.back_off.note_start()
            if window.has_all_panes():
                window.respawn_dead_panes()
            else:
                broken.append(name)
        for name, new_id in zip(broken, self._add(broken), strict=True):
            self._windows[name].move_to(new_id)

    def _add(self, names: list[str]) -> list[str]:
        """Make the overview's window, or those of some projects. Returns their ids."""
        if names == [_OVERVIEW]:
            return [self._add_overview()]
        if self.session is None:
            return []
        workers = [(name, _pane_command(PaneKind.WORKER, paths.tag(name))) for name in names]
        return self.session.add_windows(workers)

    def _add_overview(self) -> str:
        if self.session is None:
            end_session()
            self.session = tmux.Session.find()  # It is still there if the user has panes in it.
        if self.session:
            [window] = self.session.add_windows([("overview", _pane_command(PaneKind.LOG))], first=True)
        else:
            self.session = tmux.Session.create("overview", _pane_command(PaneKind.LOG))
            window = _first_window(self.session)
            tmux.keep_after_exit(window)
        tmux.split_off_summary(window, _pane_command(PaneKind.SUMMARY))
        return window

    def _show_state(self, name: str) -> None:
        """Mark a project's window with its state, and tell whoever is attached if it has come to need them."""
        window = self._windows[name]
        worker = live.read(locks.of_project(name))
        state = worker.get("state", "")
        mark = _MARKS.get(state, "")
        if self.session is None or not window.id or mark == window.mark:
            return
        window.mark = mark
        tmux.rename(window.id, name + mark)
        if state in (State.STUCK, State.BLOCKED):
            self.session.say(f"{name} is {state}, see its window: {worker.get('detail')}")


def end_session() -> None:
    """Close our panes, and wait until the workers have cleaned up. The session ends, unless the user has others."""
    session = tmux.Session.find()
    if session is None:
        return
    panes = session.panes()
    ours = _own_processes(panes)
    for pane in panes:
        tmux.close(pane)
    locks.wait_until(lambda: not any(is_running(process.pid) for process in ours), _PATIENCE)
    for process in ours:
        with suppress(psutil.Error):
            process.kill()  # psutil checks that the pid has not been given to another.


def is_running(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _own_processes(panes: list[tmux.Pane]) -> list[psutil.Process]:
    ours = []
    for pane in panes:
        with suppress(psutil.Error):
            process = psutil.Process(pane.pid)
            if not pane.dead and "autoresearchd" in process.cmdline():
                ours.append(process)
    return ours


def _first_window(session: tmux.Session) -> str:
    panes = session.panes()
    if not panes:  # The session has ended already.
        return _NO_WINDOW
    return panes[0].window


def _pane_command(*arguments: str) -> list[str]:
    """The command that runs this program in a pane.

    A pane starts in the tmux server's environment. It is told just enough to ask us for ours: see `handover.py`.
    """
    python_path = os.environ.get("PYTHONPATH", "")
    variables = [f"PYTHONPATH={python_path}", f"CLAUDE_CONFIG_DIR={paths.claude_dir()}", *_SPARING_MEMORY]
    return ["/usr/bin/env", "-u", "PYTHONHOME", *variables, *spawn.own_command("pane", str(os.getpid()), *arguments)]
