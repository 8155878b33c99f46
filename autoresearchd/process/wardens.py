"""Asking for a warden, from the process that forks them. That is started when first needed, and ends with this one."""

import atexit
import marshal
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from autoresearchd.base import environment
from autoresearchd.process import strays

_forker: list[tuple[subprocess.Popen[bytes], socket.socket]] = []


@contextmanager
def running(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: str
) -> Iterator[tuple[socket.socket, int, int]]:
    """Yields the line to the warden, and the command's two outputs. On leaving, all that it started has ended."""
    request = [*map(os.fsencode, argv)], {os.fsencode(k): os.fsencode(v) for k, v in env.items()}, bytes(cwd)
    with ExitStack() as ours:
        with ExitStack() as theirs:
            line, their_line = socket.socketpair()
            ours.enter_context(line)
            ours.callback(_hang_up, line)
            theirs.enter_context(their_line)
            (out, their_out), (err, their_err) = _pipe(ours, theirs), _pipe(ours, theirs)
            given, arguments = _file(theirs, stdin.encode(errors="replace")), _file(theirs, marshal.dumps(request))
            _send([given, their_out, their_err, arguments, their_line.fileno(), *strays.tether])
        yield line, out, err


@atexit.register
def dismiss() -> None:
    """For a process that will run nothing for a while."""
    while _forker:
        process, requests = _forker.pop()
        requests.close()
        process.wait()


def _send(descriptors: list[int]) -> None:
    with suppress(IndexError, ConnectionError):
        socket.send_fds(_forker[0][1], [b"."], descriptors)
        return
    dismiss()
    requests, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("warden.py"))],
            cwd="/",
            env=environment.without_keys(os.environ),
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    _forker.append((process, requests))
    socket.send_fds(requests, [b"."], descriptors)


def _hang_up(line: socket.socket) -> None:
    """The warden then kills what is left, and its end of the line closes as it exits."""
    with suppress(OSError):
        line.shutdown(socket.SHUT_WR)
        while line.recv(64):
            pass


def _pipe(ours: ExitStack, theirs: ExitStack) -> tuple[int, int]:
    reading, writing = os.pipe()
    ours.callback(os.close, reading)
    theirs.callback(os.close, writing)
    return reading, writing


def _file(stack: ExitStack, data: bytes) -> int:
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file.fileno()
