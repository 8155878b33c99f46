"""The one way to run an agent or a project's command: bounded in time and memory, and leaving nothing behind."""

import os
import select
import signal
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import environment, system
from autoresearchd.base.signals import Ended
from autoresearchd.process import strays, wardens
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.process.output import Excerpt, LineReader, Stream

_GRACE_WHEN_ENDING = 3
_POLL_SECONDS = 0.1
_READ_BYTES = 64 * 1024
_MOST_LAST_READS = 64  # More than a pipe can hold.


@dataclass(frozen=True)
class Result:
    code: int
    output: str
    seconds: float
    timed_out: bool

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out


def _never() -> bool:
    return False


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
    on_stdout_bytes: Callable[[bytes], None] | None = None,
    must_stop: Callable[[], bool] = _never,
    escort: Escort = NO_ESCORT,
) -> Result:
    """Run a command. After `seconds` it gets SIGINT, and `grace` seconds later it and all its descendants are killed.

    Its time is up at once when `must_stop` is true, which is asked after each output and ten times a second.
    """
    excerpt = Excerpt()
    secrets = environment.key_values(env)
    report = None
    began = time.time()
    escort.join()
    try:
        with wardens.running(argv, cwd, environment.without_admin_keys(env), stdin, escort.core) as warden:
            streams = {
                warden.stdout: Stream(excerpt, on_stdout, secrets, on_stdout_bytes),
                warden.stderr: Stream(excerpt, on_stderr, secrets),
            }
            command = _Command(warden.channel, warden.pid, streams, escort)
            timed_out = not command.wait_or_stop(seconds, grace, must_stop)
            report = command.report()
            command.drain()
            if report is None:
                return Result(-signal.SIGKILL.value, excerpt.text(), 0.0, timed_out)
            counted_seconds = escort.leave(report.wall_seconds, report.cpu_seconds)
            return Result(report.code, excerpt.text(), counted_seconds, timed_out)
    finally:
        if report is None or not system.THIS.can_adopt_orphans:  # The warden was killed, or may have lost some.
            _kill_strays(env, began)


@dataclass(frozen=True)
class _Report:
    code: int
    wall_seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class _Command:
    """A command that is running under a warden."""

    channel: socket.socket  # To the warden.
    pid: int
    streams: dict[int, Stream]  # By the descriptor of each pipe.
    escort: Escort

    def wait_or_stop(self, seconds: float, grace: float, must_stop: Callable[[], bool]) -> bool:
        """Wait for the command, and stop it if its time is up or we are told to end. Returns whether it finished."""
        try:
            has_finished = self._wait(seconds, must_stop)
        except Ended:
            self._stop(min(grace, _GRACE_WHEN_ENDING))
            self.drain()
            raise
        if not has_finished:
            self._stop(grace)
        return has_finished

    def report(self) -> _Report | None:
        """Wait for the warden's answer. There is none if the warden was killed."""
        with suppress(ConnectionResetError):
            if answer := self.channel.recv(wardens.REPORT_BYTES):
                code, wall_seconds, cpu_seconds = answer.split()
                return _Report(int(code), float(wall_seconds), float(cpu_seconds))
        return None

    def drain(self) -> None:
        """Pass on the output that is left in the pipes, without waiting for more."""
        for descriptor, stream in self.streams.items():
            for _ in range(_MOST_LAST_READS):
                if not _readable([descriptor], seconds=0) or not self._read(descriptor):
                    break
            stream.flush()

    def _wait(self, seconds: float, must_stop: Callable[[], bool]) -> bool:
        """Pass output on until the warden reports, and return whether it did so in time.

        The end of the pipes is no sign that the command has ended: a stray may hold them open.
        """
        deadline = time.monotonic() + seconds
        watched = [*self.streams, self.channel.fileno()]
        while True:
            left = deadline - time.monotonic()
            if left <= 0 or must_stop() or self.escort.gives_up():
                return False
            due = self.escort.attend(self.pid) if self.pid else left
            for descriptor in _readable(watched, min(left, due, _POLL_SECONDS)):
                if descriptor == self.channel.fileno():
                    return True
                if not self._read(descriptor):
                    watched.remove(descriptor)

    def _stop(self, grace: float) -> None:
        """Have the warden interrupt the command, and kill everything after `grace` seconds."""
        with suppress(OSError):  # The warden may have just finished.
            if grace:
                self.channel.send(b"!")
                self._wait(grace, _never)
            self.channel.shutdown(socket.SHUT_WR)

    def _read(self, descriptor: int) -> bool:
        """Pass on what a pipe has ready. Returns False at its end."""
        data = os.read(descriptor, _READ_BYTES)
        if not data:
            return False
        self.streams[descriptor].add(data)
        return True


def _readable(descriptors: list[int], seconds: float) -> list[int]:
    ready, _, _ = select.select(descriptors, [], [], seconds)
    return ready


def _kill_strays(env: Mapping[str, str], since: float) -> None:
    if environment.OWNER in env:
        strays.kill(env[environment.OWNER], since)
