"""The processes that live in the session's panes."""

import os
import shlex
import sys
import termios
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from autoresearchd.base import environment, live, locks, paths, signals
from autoresearchd.base.errors import Failure
from autoresearchd.config import snapshot

_TERMINAL = ("TERM", "COLORTERM")


def main(daemon_pid: int, kind: str, tag: str | None) -> None:
    try:
        env = psutil.Process(daemon_pid).environ()
    except psutil.Error:
        raise Failure("The daemon that made this pane has gone. Run `autoresearchd start`.") from None
    own = {name: os.environ[name] for name in _TERMINAL if name in os.environ}
    environment.adopt({name: value for name, value in env.items() if name not in ("COLUMNS", "LINES")} | own)
    time.tzset()
    _take_keys_raw()
    try:
        _run(kind, tag)
    except Exception:
        with suppress(OSError), paths.daemon_output().open("a") as output:  # The pane is cleared when it restarts.
            traceback.print_exc(file=output)
        raise


def _run(kind: str, tag: str | None) -> None:
    if kind != "worker":
        from autoresearchd.views.panes import overview

        return overview.log_pane() if kind == "log" else overview.summary_pane()
    from autoresearchd.daemon.keys import Keys
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.worker.loop import DaemonWorker

    signals.raise_on_end()
    locks.wait_until(lambda: live.read(locks.DAEMON) and snapshot.read(), 5)  # The daemon renews deleted ones.
    config, file = snapshot.read(), Path(live.read(locks.DAEMON).get("config") or paths.default_config())
    if config is None:
        return None
    for project in config.projects:
        if paths.tag(project.name) != tag:
            continue
        steering = f"autoresearchd pause | steer | idea | log {shlex.quote(project.name)}  ·  autoresearchd stop"
        with Display(steering).showing() as display:
            log = ProjectLog(Log(), project.name)
            progress = Progress(project.name, display)
            DaemonWorker(file, config, project, log, progress).serve(Keys(display, log, progress).pause)
    return None


def _take_keys_raw() -> None:
    """Keys arrive one by one and unseen. Ctrl-C, Ctrl-Z and Ctrl-S do nothing."""
    with suppress(termios.error):
        mode = termios.tcgetattr(sys.stdin)
        mode[0] &= ~termios.IXON
        mode[3] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)
