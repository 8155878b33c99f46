"""The processes that live in the session's panes."""

import os
import shlex
import sys
import termios
import time
import traceback
import tty
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from autoresearchd.base import disk, environment, live, locks, paths, signals
from autoresearchd.config import snapshot
from autoresearchd.config.schema import Config, Project
from autoresearchd.daemon import handover

_TERMINAL_TYPE = ("TERM", "COLORTERM")
_TERMINAL_SIZE = ("COLUMNS", "LINES")
_PATIENCE = 5  # Seconds to wait for the daemon to write its state files again, if they were deleted.


class PaneKind(StrEnum):
    LOG = "log"  # The overview's list of experiments.
    SUMMARY = "summary"  # The overview's table of projects.
    WORKER = "worker"  # One project's loop.


def main(daemon_pid: int, kind: PaneKind, tag: str | None) -> None:
    """Run one pane. For a worker, `tag` is the `paths.tag` of its project's name."""
    _adopt_environment_of(daemon_pid)
    _take_keys_raw()
    try:
        if kind == PaneKind.WORKER:
            _run_worker(tag)
        else:
            _run_overview(kind)
    except Exception:
        if not disk.problem(paths.state_dir()):  # That is no fault of the program's, and `status` tells of it.
            _save_traceback()
        raise


def _adopt_environment_of(daemon_pid: int) -> None:
    """Take over the daemon's environment, apart from what describes the terminal."""
    variables = handover.environment_of(daemon_pid)
    for name in _TERMINAL_SIZE:
        variables.pop(name, None)
    for name in _TERMINAL_TYPE:
        if name in os.environ:
            variables[name] = os.environ[name]
    environment.adopt(variables)
    time.tzset()  # TZ may have changed.


def _take_keys_raw() -> None:
    """Have keys arrive one by one and unseen. Ctrl-C, Ctrl-Z and Ctrl-S then do nothing."""
    with suppress(termios.error):
        attributes = termios.tcgetattr(sys.stdin)
        attributes[tty.IFLAG] &= ~termios.IXON
        attributes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, attributes)


def _run_overview(kind: PaneKind) -> None:
    from autoresearchd.views.panes import overview

    if kind == PaneKind.LOG:
        overview.log_pane()
    else:
        overview.summary_pane()


def _run_worker(tag: str | None) -> None:
    signals.raise_on_end()
    locks.wait_until(_has_state_files, _PATIENCE)
    config = snapshot.read()
    if config is None:
        return
    file = Path(live.read(locks.DAEMON).get("config") or paths.default_config())
    for project in config.projects:
        if paths.tag(project.name) == tag:
            _serve(file, config, project)


def _has_state_files() -> bool:
    return bool(live.read(locks.DAEMON)) and snapshot.read() is not None


def _serve(file: Path, config: Config, project: Project) -> None:
    # These are imported here, so that the two panes of the overview stay small.
    from autoresearchd.daemon.keys import Keys
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.worker.loop import DaemonWorker

    hint = f"autoresearchd pause | steer | idea | log {shlex.quote(project.name)}  ·  autoresearchd stop"
    with Display(hint).showing() as display:
        log = ProjectLog(Log(), project.name)
        progress = Progress(project.name, display)
        keys = Keys(display, log, progress)
        worker = DaemonWorker(file, config, project, log, progress)
        worker.serve(keys.pause)


def _save_traceback() -> None:
    """Add the current exception to the daemon's output, since a pane is cleared when it restarts."""
    with suppress(OSError), paths.daemon_output().open("a") as output:
        traceback.print_exc(file=output)
