"""The one way to run an agent or a project's command: bounded in time and memory, and leaving nothing behind."""

import os
import select
import socket
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import environment
from autoresearchd.base.signals import Ended
from autoresearchd.process import strays, wardens
from autoresearchd.process.output import Excerpt, LineReader, Stream

_GRACE_WHEN_ENDING = 3
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Result:
    code: int
    output: str
    seconds: float
    timed_out: bool

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    grace: float = 0,
    stdin: str = "",
    on_stdout: LineReader | None = None,
    on_stderr: LineReader | None = None,
    must_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """After `seconds` the command gets SIGINT, and `grace` seconds later it and all its descendants are killed.

    Its time is up at once when `must_stop` is true, which is asked after each output and ten times a second.
    """
    excerpt, secrets = Excerpt(), environment.key_values(env)
    report, timed_out = b"", False
    try:
        with wardens.running(argv, cwd, environment.without_admin_keys(env), stdin) as (line, out, err):
            streams = {out: Stream(excerpt, on_stdout, secrets), err: Stream(excerpt, on_stderr, secrets)}
            try:
                timed_out = not _pump(streams, line, seconds, must_stop)
            except Ended:
                _end(streams, line, min(grace, _GRACE_WHEN_ENDING))
                _drain(streams)
                raise
            if timed_out:
                _end(streams, line, grace)
            with suppress(ConnectionResetError):
                report = line.recv(64)
            _drain(streams)
    finally:
        if (not report or sys.platform != "linux") and environment.OWNER in env:
            strays.kill(env[environment.OWNER])  # The warden was killed, or could not adopt orphans.
    code, elapsed = report.split() or (b"-9", b"0")
    return Result(int(code), excerpt.text(), float(elapsed), timed_out)


def _pump(streams: dict[int, Stream], line: socket.socket, seconds: float, must_stop: Callable[[], bool]) -> bool:
    """Pass output on until the warden reports. The end of the pipes is no sign: a stray may hold them open."""
    deadline, watched = time.monotonic() + seconds, [*streams, line.fileno()]
    while (left := deadline - time.monotonic()) > 0 and not must_stop():
        for ready in select.select(watched, [], [], min(left, _POLL_SECONDS))[0]:
            if ready == line.fileno():
                return True
            if data := os.read(ready, 1 << 16):
                streams[ready].add(data)
            else:
                watched.remove(ready)
    return False


def _end(streams: dict[int, Stream], line: socket.socket, grace: float) -> None:
    with suppress(OSError):  # The warden may have just finished.
        if grace:
            line.send(b"!")
            _pump(streams, line, grace, lambda: False)
        line.shutdown(socket.SHUT_WR)


def _drain(streams: dict[int, Stream]) -> None:
    for descriptor, stream in streams.items():
        for _ in range(64):  # More than a pipe can hold.
            if not select.select([descriptor], [], [], 0)[0] or not (data := os.read(descriptor, 1 << 16)):
                break
            stream.add(data)
        stream.flush()
