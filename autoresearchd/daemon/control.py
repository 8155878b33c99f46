"""Starting, stopping and joining the daemon, from outside it."""

import os
import shutil
import subprocess
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from autoresearchd.base import live, locks, paths, spawn, switch
from autoresearchd.base.errors import Failure
from autoresearchd.config import snapshot
from autoresearchd.daemon import handover, tmux, windows
from autoresearchd.daemon.service.table import SERVICE
from autoresearchd.log.log import Log
from autoresearchd.worker import recovery

_CONTROL = "control"  # A lock, so that one `start` or `stop` runs at a time.
_PATIENCE = 60  # For the daemon to be ready, or to end.
_PID_PATIENCE = 10  # For a new daemon to write its pid.


@dataclass(frozen=True)
class Stopped:
    was_running: bool
    problems: list[str]  # What is left for the next start to put in order.


def start(config_file: Path) -> bool:
    """Make sure that a daemon runs, and wait until it has looked at the gate. True if this call started it."""
    tmux.require_installed()
    with locks.hold(_CONTROL):
        switch.turn_on()
        running = live.of_holder(locks.DAEMON)
        child = None
        if running is None:
            child = _launch(config_file)
        else:
            _require_same_config(running.get("config"), config_file)
        locks.wait_until(lambda: _is_ready() or _has_ended(child), _PATIENCE)
    if not locks.is_held(locks.DAEMON):
        raise Failure(f"The daemon did not start. See {paths.shorten(paths.daemon_output())} for the cause.")
    return running is None


def stop() -> Stopped:
    """Set the off switch, and wait until nothing of ours is running. A full disk does not prevent that."""
    with ExitStack() as exits:
        with suppress(OSError):  # Each of these two may need a new file.
            exits.enter_context(locks.hold(_CONTROL))
        with suppress(OSError):
            switch.turn_off()
        was_running = locks.is_held(locks.DAEMON)
        if SERVICE.is_usable():
            with suppress(Failure):  # Asking the manager calls off a restart that is due. The rest works without it.
                SERVICE.stop()
        end_daemon()
        problems = clear_away()
        if not switch.is_off():
            _turn_off_without_room()
    return Stopped(was_running, problems)


def _turn_off_without_room() -> None:
    """A rename takes no inode, and nobody needs a live file any more."""
    try:
        spare = next(paths.live_dir().glob("*.json"), None)
        if spare:
            spare.rename(switch.file())
        else:
            switch.turn_off()
    except OSError as error:
        raise Failure(
            f"All work has ended, but the off switch cannot be set: {error.strerror}. Mend that, and `stop` again."
        ) from None


def end_daemon() -> None:
    """Ask the daemon to end, if one runs, and kill it if it takes too long."""
    daemon = _daemon_process()
    if daemon is None:
        return
    with suppress(psutil.NoSuchProcess):
        daemon.terminate()
        if not locks.wait_until(lambda: not windows.is_running(daemon.pid), _PATIENCE):
            daemon.kill()


def clear_away() -> list[str]:
    """Do for a daemon that was killed what it would have done: end its session, and recover its experiments."""
    if shutil.which("tmux"):
        windows.end_session()
    handover.remove_pipes()
    return recovery.recover_all(snapshot.read(), Log())


def attach_command(own_server: str) -> list[str]:
    """The tmux command that shows our session. `own_server` is $TMUX of the caller, who may be inside tmux already."""
    tmux.require_installed()
    session = tmux.Session.find()
    if session is None:
        raise Failure(f"There is no session: {_why_no_session()}. See `autoresearchd status`.")
    own_socket, _, _ = own_server.partition(",")
    if own_socket == session.socket():
        return ["tmux", "switch-client", "-t", session.id]
    return ["tmux", "attach-session", "-t", session.id]


def _why_no_session() -> str:
    if locks.is_held(locks.DAEMON):
        return "the gate has not opened yet"
    return "the daemon is not running"


def _require_same_config(in_use: str | None, config_file: Path) -> None:
    if in_use is not None and in_use != str(config_file):
        other = paths.shorten(in_use)
        raise Failure(f"The daemon is running with another config, {other}. Run `autoresearchd stop` first.")


def _launch(config_file: Path) -> subprocess.Popen[bytes] | None:
    """Start the service if there is one for this config, since that is watched and restarted. Else start a child."""
    live.file(locks.DAEMON).unlink(missing_ok=True)  # A dead daemon's would pass for the new one's.
    if SERVICE.runs(config_file) and SERVICE.is_usable():
        SERVICE.start()
        return None
    return spawn.daemon(config_file)


def _is_ready() -> bool:
    daemon = live.of_holder(locks.DAEMON) or {}
    return bool(daemon.get("ready")) and not daemon.get("off")


def _has_ended(child: subprocess.Popen[bytes] | None) -> bool:
    """Whether no daemon is left to wait for. A child of ours may not have taken the lock yet."""
    if child and child.poll() is None:
        return False
    return not locks.is_held(locks.DAEMON)


def _daemon_process() -> psutil.Process | None:
    # A daemon that has only just taken the lock has not yet replaced the pid of the one before.
    locks.wait_until(lambda: _lock_holder() or not locks.is_held(locks.DAEMON), _PID_PATIENCE)
    return _lock_holder()


def _lock_holder() -> psutil.Process | None:
    """The process that the daemon's live file names, if it does have the daemon's lock open."""
    pid = live.read(locks.DAEMON).get("pid")
    if pid is None:  # A full disk has kept the daemon from writing it.
        return next(filter(_has_lock_open, _daemons()), None)
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if _has_lock_open(process):
            return process
    return None


def _daemons() -> list[psutil.Process]:
    others = [process for process in psutil.process_iter(["cmdline"]) if process.pid != os.getpid()]
    return [process for process in others if "daemon" in (process.info["cmdline"] or [])]


def _has_lock_open(process: psutil.Process) -> bool:
    """Paths are not compared, as a file system that ignores case may spell ours in another way."""
    lock_file = paths.lock_file(locks.DAEMON)
    try:
        namesakes = [file.path for file in process.open_files() if Path(file.path).name == lock_file.name]
        return any(map(lock_file.samefile, namesakes))
    except (psutil.Error, OSError):
        return False
