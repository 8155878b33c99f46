"""Starting, stopping and joining the daemon, from outside it."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from autoresearchd.base import live, locks, paths, spawn, switch
from autoresearchd.base.errors import Failure
from autoresearchd.config import snapshot
from autoresearchd.daemon import tmux, windows
from autoresearchd.log.log import Log
from autoresearchd.setup.install import unit
from autoresearchd.worker import recovery

_PATIENCE = 60


def start(config_file: Path) -> bool:
    """Returns once the daemon has looked at the gate: True if this call started it."""
    tmux.require_installed()
    with locks.hold("control"):
        switch.turn_on()
        running = live.of_holder(locks.DAEMON)
        if running and running.get("config") not in (None, str(config_file)):
            other = paths.shorten(running["config"])
            raise Failure(f"The daemon is running with another config, {other}. Run `autoresearchd stop` first.")
        if running is None:
            live.file(locks.DAEMON).unlink(missing_ok=True)  # A dead daemon's would pass for the new one's.
        child = _launch(config_file) if running is None else None
        locks.wait_until(
            lambda: _is_ready() or ((not child or child.poll() is not None) and not locks.is_held(locks.DAEMON)),
            _PATIENCE,
        )
    if not locks.is_held(locks.DAEMON):
        raise Failure(f"The daemon did not start. See {paths.shorten(paths.daemon_output())} for the cause.")
    return running is None


def stop() -> bool:
    """Returns once nothing of ours is running: True if a daemon was."""
    with locks.hold("control"):
        switch.turn_off()
        was_running = locks.is_held(locks.DAEMON)
        if unit.is_loaded():
            with suppress(Failure):  # Asking systemd calls off a restart that is due. The rest works without it.
                unit.systemctl("stop", unit.NAME)
        end_daemon()
        clear_away()
    return was_running


def end_daemon() -> None:
    if daemon := _daemon_process():
        with suppress(psutil.NoSuchProcess):
            daemon.terminate()
            if not locks.wait_until(lambda: not windows.is_running(daemon.pid), _PATIENCE):
                daemon.kill()


def clear_away() -> None:
    """What a daemon does as it ends, for one that was killed."""
    if shutil.which("tmux"):
        windows.end_session()
    recovery.recover_all(snapshot.read(), Log())


def attach_command(own_server: str) -> list[str]:
    """`own_server` is $TMUX of the caller, who may be inside tmux already."""
    tmux.require_installed()
    session = tmux.Session.find()
    if session is None:
        why = "the gate has not opened yet" if locks.is_held(locks.DAEMON) else "the daemon is not running"
        raise Failure(f"There is no session: {why}. See `autoresearchd status`.")
    is_inside = own_server.split(",")[0] == session.socket()
    return ["tmux", "switch-client" if is_inside else "attach-session", "-t", session.id]


def _launch(config_file: Path) -> subprocess.Popen[bytes] | None:
    """As the service if there is one for this config, so that it is watched and restarted. Else as our child."""
    if not (unit.runs(config_file) and unit.is_loaded()):
        return spawn.daemon(config_file)
    with suppress(Failure):
        unit.systemctl("reset-failed", unit.NAME)  # Earlier failures must not count against this start.
    try:
        unit.systemctl("start", unit.NAME)
    except Failure:
        raise Failure(
            "The service did not start. `journalctl --user -u autoresearchd` has the cause. "
            "If this program has moved, run `autoresearchd install`."
        ) from None
    return None


def _is_ready() -> bool:
    daemon = live.of_holder(locks.DAEMON) or {}
    return bool(daemon.get("ready")) and not daemon.get("off")


def _daemon_process() -> psutil.Process | None:
    """A daemon that has only just taken the lock has not yet replaced the pid of the one before."""

    def holder() -> psutil.Process | None:
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(live.read(locks.DAEMON)["pid"])
            if any(file.path == str(paths.lock_file(locks.DAEMON).resolve()) for file in process.open_files()):
                return process
        return None

    locks.wait_until(lambda: holder() or not locks.is_held(locks.DAEMON), 10)
    return holder()
