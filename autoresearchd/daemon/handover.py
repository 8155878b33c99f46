"""Handing the daemon's environment to a pane, so that no key passes through tmux or lies on a disk.

The pane makes a named pipe and signals the daemon, which writes into it. The pipe lies in the state folder, which every
sandbox hides. Hiding would not keep a command from a socket on macOS.
"""

import json
import os
import select
import signal
import stat
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure

_CALL = signal.SIGURG  # Ignored by default, so it does no harm if the daemon's pid has been given to another.
_PATIENCE = 60
_SECONDS_BETWEEN_CALLS = 0.5
_READ_BYTES = 64 * 1024


def serve() -> None:
    """From now on, give this process's environment to each pane that asks."""
    message = json.dumps(dict(os.environ)).encode() + b"\n"
    calls: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, it is safe in a signal handler.
    signal.signal(_CALL, lambda *_: calls.put(None))
    threading.Thread(target=_answer_calls, args=(calls, message), daemon=True).start()


def environment_of(daemon_pid: int) -> dict[str, str]:
    """Ask the daemon for its environment."""
    pipe = paths.ensure(paths.live_dir()) / _pipe_name(daemon_pid, os.getpid())
    with ExitStack() as exits:
        pipe.unlink(missing_ok=True)
        os.mkfifo(pipe, 0o600)
        exits.callback(pipe.unlink, missing_ok=True)
        reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
        exits.callback(os.close, reading)
        # Systems disagree on whether a pipe with no writer is ready to be read.
        exits.callback(os.close, os.open(pipe, os.O_WRONLY))
        variables: dict[str, str] = json.loads(_read_answer(reading, daemon_pid))
    return variables


def remove_pipes() -> None:
    """Remove those of panes that were closed while they asked. A program that copies the folder could hang on one."""
    for pipe in paths.live_dir().glob(_pipe_name("*", "*")):
        pipe.unlink(missing_ok=True)


def _pipe_name(daemon_pid: int | str, pane_pid: int | str) -> str:
    return f"environment-{daemon_pid}-{pane_pid}"


def _answer_calls(calls: SimpleQueue[None], message: bytes) -> None:
    while True:
        calls.get()
        with suppress(OSError):
            for pipe in paths.live_dir().glob(_pipe_name(os.getpid(), "*")):
                _answer(pipe, message)


def _answer(pipe: Path, message: bytes) -> None:
    """Opening fails if the pane has gone, or is not listening yet. Then it will call again."""
    with suppress(OSError), open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb") as file:
        if stat.S_ISFIFO(os.fstat(file.fileno()).st_mode):
            os.set_blocking(file.fileno(), True)
            file.write(message)


def _read_answer(reading: int, daemon_pid: int) -> bytes:
    """Read the first line. A pane may be answered twice, when another's call is taken for its own."""
    deadline = time.monotonic() + _PATIENCE
    received = b""
    while b"\n" not in received:
        if time.monotonic() > deadline:
            raise Failure("The daemon that made this pane does not answer. Run `autoresearchd stop`, then `start`.")
        if not received:
            _call(daemon_pid)
        if select.select([reading], [], [], _SECONDS_BETWEEN_CALLS)[0]:
            received += os.read(reading, _READ_BYTES)
    return received.partition(b"\n")[0]


def _call(daemon_pid: int) -> None:
    try:
        os.kill(daemon_pid, _CALL)
    except OSError:
        raise Failure("The daemon that made this pane has gone. Run `autoresearchd start`.") from None
