"""Asking for a warden, from the process that forks them. That is started when first needed, and ends with this one."""

import atexit
import marshal
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import environment, system
from autoresearchd.process import strays

REPORT_BYTES = 128  # Enough for an exit code and two times.

_PID_BYTES = 4
_SCRIPT = Path(__file__).with_name("warden.py")


@dataclass(frozen=True)
class Warden:
    """Our ends of the socket to a warden, and of the pipes from its command."""

    channel: socket.socket
    stdout: int
    stderr: int
    pid: int  # The command's. It is 0 if the warden was killed before it could tell.


@dataclass(frozen=True)
class _Forker:
    process: subprocess.Popen[bytes]
    requests: socket.socket

    def send(self, descriptors: list[int]) -> None:
        """Wait until they have arrived: macOS can lose a descriptor that its sender closes while it is under way."""
        socket.send_fds(self.requests, [b"."], descriptors)
        if not self.requests.recv(1):
            raise ConnectionResetError("the process that starts commands has ended")


_forker: _Forker | None = None
_sending = threading.Lock()  # Two commands that run together are started from two threads.


@contextmanager
def running(argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: str, core: int | None) -> Iterator[Warden]:
    """Start a command under a warden. On leaving, all that it started has ended."""
    request = _request(argv, cwd, env, core)
    with ExitStack() as ours:
        with ExitStack() as theirs:  # The warden gets copies of its ends, so these are closed once they arrive.
            channel, their_channel = _channel(ours, theirs)
            stdout, their_stdout = _pipe(ours, theirs)
            stderr, their_stderr = _pipe(ours, theirs)
            their_stdin = _file(theirs, stdin.encode(errors="replace"))
            their_request = _file(theirs, request)
            streams = [their_stdin, their_stdout, their_stderr]
            with _sending:
                _send([*streams, their_request, their_channel, *strays.inherited_locks])
        yield Warden(channel, stdout, stderr, pid=int.from_bytes(channel.recv(_PID_BYTES)))


@atexit.register
def dismiss() -> None:
    """End the process that forks wardens. This is for a caller that will run nothing for a while."""
    global _forker
    forker = _forker
    _forker = None
    if forker is not None:
        forker.requests.close()
        forker.process.wait()


def _request(argv: Sequence[str], cwd: Path, env: Mapping[str, str], core: int | None) -> bytes:
    arguments = [os.fsencode(argument) for argument in argv]
    variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    held_open = {}
    if mark := strays.mark_file(env.get(environment.OWNER)):
        held_open[strays.MARK_DESCRIPTOR] = bytes(mark)
    return marshal.dumps((arguments, variables, bytes(cwd), core, held_open))


def _send(descriptors: list[int]) -> None:
    """Hand a request to the forker, and start one if there is none or it has died."""
    global _forker
    if _forker is not None:
        with suppress(ConnectionError):
            _forker.send(descriptors)
            return
    dismiss()
    _forker = _start_forker()
    _forker.send(descriptors)


def _start_forker() -> _Forker:
    command = [sys.executable, "-I", "-S", str(_SCRIPT)]
    if system.THIS.can_adopt_orphans:
        command.append("--adopt-orphans")
    requests, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            command,
            cwd="/",
            env=environment.without_keys(os.environ),
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    return _Forker(process, requests)


def _channel(ours: ExitStack, theirs: ExitStack) -> tuple[socket.socket, int]:
    our_end, their_end = socket.socketpair()
    ours.enter_context(our_end)
    ours.callback(_hang_up, our_end)
    theirs.enter_context(their_end)
    return our_end, their_end.fileno()


def _hang_up(channel: socket.socket) -> None:
    """Have the warden kill what is left, and wait for that: its end of the channel closes as it exits."""
    with suppress(OSError):
        channel.shutdown(socket.SHUT_WR)
        while channel.recv(REPORT_BYTES):
            pass


def _pipe(ours: ExitStack, theirs: ExitStack) -> tuple[int, int]:
    reading, writing = os.pipe()
    ours.callback(os.close, reading)
    theirs.callback(os.close, writing)
    return reading, writing


def _file(stack: ExitStack, data: bytes) -> int:
    """Return the descriptor of a nameless file that holds `data`."""
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file.fileno()
