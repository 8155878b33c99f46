"""Runs commands, and sees to it that nothing a command started outlives it.

A script, started as `python -I -S warden.py` with a socket as its input. For each message on that it forks a warden,
which is much quicker than to start one. The message carries descriptors: the command's three streams, a file with its
arguments, the line, and locks to hold until all has ended. The line is a socket to the caller. A byte on it interrupts
the command; its closing, also by the caller's death, kills everything. The warden answers with the exit code and the
wall time.
"""

import ctypes
import marshal
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36
MOST_DESCRIPTORS = 64

Request = tuple[list[bytes], dict[bytes, bytes], bytes]  # Arguments, environment and folder.


def serve() -> None:
    """Until the caller has gone."""
    requests = socket.socket(fileno=os.dup(0))
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Wardens need no waiting for.
    while descriptors := socket.recv_fds(requests, 1, MOST_DESCRIPTORS)[1]:
        if os.fork() == 0:
            try:
                requests.close()
                guard(descriptors)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def guard(descriptors: list[int]) -> None:
    for descriptor in descriptors:  # The caller's locks stay with the warden, and never reach the command.
        os.set_inheritable(descriptor, False)
    for stream, descriptor in enumerate(descriptors[:3]):
        os.dup2(descriptor, stream)
    request, line = marshal.loads(os.pread(descriptors[3], os.fstat(descriptors[3]).st_size, 0)), descriptors[4]
    os.setsid()
    adopt_orphans()
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    started = time.perf_counter()
    child = launch(request)
    code = wait(child, line, woken)
    seconds = time.perf_counter() - started
    kill_all(child)
    attempt(os.write, line, f"{code} {seconds}".encode())


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent dies becomes our child, however it detached itself."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def launch(request: Request) -> int:
    argv, env, folder = request
    if child := os.fork():
        return child
    try:
        os.setsid()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that.
            signal.signal(number, signal.SIG_DFL)
        os.chdir(folder)
        os.execvpe(argv[0], argv, env)
    except (OSError, ValueError) as error:
        os.write(2, b"cannot run %s: %s\n" % (argv[0], os.fsencode(getattr(error, "strerror", None) or str(error))))
    finally:
        os._exit(127)


def wait(child: int, line: int, woken: int) -> int:
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return os.waitstatus_to_exitcode(status)
        if pid:
            continue
        ready = select.select([line, woken], [], [])[0]
        if woken in ready and set(os.read(woken, 4096)) - {signal.SIGCHLD}:
            return -9
        if line in ready:
            if not os.read(line, 1):
                return -9
            attempt(os.killpg, child, signal.SIGINT)


def kill_all(child: int) -> None:
    attempt(os.killpg, child, signal.SIGKILL)
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for pid in children():
                    attempt(os.kill, pid, signal.SIGKILL)
                time.sleep(0.002)
    except ChildProcessError:
        pass


def children() -> list[int]:
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else []:
        try:
            with open(f"/proc/{int(name)}/stat", "rb") as file:
                if int(file.read().rsplit(b")", 1)[1].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, ValueError, IndexError):
            pass
    return found


def attempt(action: Callable[..., object], *arguments: object) -> None:
    with suppress(OSError):
        action(*arguments)


if __name__ == "__main__":
    serve()
