"""Runs commands, and sees to it that nothing a command started outlives it.

A script, started as `python -I -S warden.py` with a socket as its input. For each message on that it forks a warden,
which is much quicker than to start one. The message carries descriptors: the command's three streams, a file with its
arguments, the channel, and locks to hold until all has ended. The channel is a socket to the caller. A byte on it
interrupts the command; its closing, also by the caller's death, kills everything. The warden sends the command's
process id as it starts, and at the end its exit code, wall time and CPU time.

With `--adopt-orphans`, which needs Linux, no descendant can get away. Without it, one whose parent has ended can, and
is left to `strays.py`.

A request may name a core. The command is then pinned to it, and afterwards the warden keeps that core busy until the
caller hangs up, so that another command that shares the core does not speed up when this one ends.
"""

import ctypes
import marshal
import os
import resource
import select
import signal
import socket
import sys
import time
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36
MOST_DESCRIPTORS = 64
MOST_SIGNALS = 4096
PID_BYTES = 4
ANY_CHILD = -1
SECONDS_BETWEEN_KILLS = 0.002
ADOPTS_ORPHANS = "--adopt-orphans" in sys.argv
LIST_PROCESSES = "/bin/ps -A -o pid= -o ppid="

# Exit codes.
CANNOT_RUN = 127
KILLED = -9


def serve() -> None:
    """Fork a warden for each request, until the caller has gone."""
    requests = socket.socket(fileno=os.dup(0))
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Wardens need no waiting for.
    while descriptors := receive(requests):
        if os.fork() == 0:
            try:
                requests.close()
                guard(descriptors)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def receive(requests: socket.socket) -> list[int]:
    _message, descriptors, _flags, _address = socket.recv_fds(requests, 1, MOST_DESCRIPTORS)
    tell(requests.fileno(), b".")  # The caller may close its own now.
    return descriptors


def guard(descriptors: list[int]) -> None:
    """Run one command, kill whatever is left of it, and report."""
    for descriptor in descriptors:  # The caller's locks stay with the warden, and never reach the command.
        os.set_inheritable(descriptor, False)
    stdin, stdout, stderr, request, channel, *_locks = descriptors
    os.dup2(stdin, 0)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    argv, env, folder, core, held_open = marshal.loads(os.pread(request, os.fstat(request).st_size, 0))
    os.setsid()
    if ADOPTS_ORPHANS:
        adopt_orphans()
    signals = pipe_of_signals()
    if core is not None:
        os.sched_setaffinity(0, {core})

    started = time.perf_counter()
    child = launch(argv, env, folder, held_open)
    tell(channel, child.to_bytes(PID_BYTES))
    code = wait(child, channel, signals)
    seconds = time.perf_counter() - started

    if code == KILLED and not ADOPTS_ORPHANS:
        kill_descendants()
    kill_all(child)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    tell(channel, f"{code} {seconds} {used.ru_utime + used.ru_stime}".encode())
    if core is not None:
        spin_until_readable(channel)


def tell(channel: int, message: bytes) -> None:
    with suppress(OSError):  # The caller may have died.
        os.write(channel, message)


def spin_until_readable(channel: int) -> None:
    while not select.select([channel], [], [], 0)[0]:
        pass


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent dies, however it detached itself."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def pipe_of_signals() -> int:
    """Return a descriptor from which the number of each signal can be read, so that `select` can wait for one."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    return reading


def launch(argv: list[bytes], env: dict[bytes, bytes], folder: bytes, held_open: dict[int, bytes]) -> int:
    """Start the command in a session of its own, and return its process id."""
    if child := os.fork():
        return child
    try:
        os.setsid()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that.
            signal.signal(number, signal.SIG_DFL)
        open_for_command(held_open)
        os.chdir(folder)
        os.execvpe(argv[0], argv, env)
    except OSError as error:
        complain(argv[0], error.strerror or str(error))
    except ValueError as error:
        complain(argv[0], str(error))
    finally:
        os._exit(CANNOT_RUN)


def open_for_command(files: dict[int, bytes]) -> None:
    """Open each file under the given number, for the command and its descendants to inherit."""
    for number, path in files.items():
        with suppress(OSError):  # A full disk must not keep the command from running.
            os.dup2(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600), number)


def complain(program: bytes, reason: str) -> None:
    os.write(2, b"cannot run %s: %s\n" % (program, os.fsencode(reason)))


def wait(child: int, channel: int, signals: int) -> int:
    """Return the command's exit code, or KILLED as soon as the caller hangs up or we are told to end."""
    while True:
        pid, status = os.waitpid(ANY_CHILD, os.WNOHANG)
        if pid == child:
            return os.waitstatus_to_exitcode(status)
        if pid:  # An orphan has ended, and more may have.
            continue
        ready, _, _ = select.select([channel, signals], [], [])
        if signals in ready and is_told_to_end(signals):
            return KILLED
        if channel in ready:
            if has_hung_up(channel):
                return KILLED
            with suppress(OSError):
                os.killpg(child, signal.SIGINT)


def has_hung_up(channel: int) -> bool:
    try:
        return not os.read(channel, 1)
    except ConnectionResetError:  # It died before it had read all that we sent.
        return True


def is_told_to_end(signals: int) -> bool:
    return any(number != signal.SIGCHLD for number in os.read(signals, MOST_SIGNALS))


def kill_all(child: int) -> None:
    """Kill the command's process group, and then each orphan that comes to us, until we have no child left."""
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            ended, _status = os.waitpid(ANY_CHILD, os.WNOHANG)
            if not ended:
                kill_children()
                time.sleep(SECONDS_BETWEEN_KILLS)


def kill_descendants() -> None:
    """Kill those that have left the command's process group too, while their parents still lead to them."""
    children: dict[int, list[int]] = {}
    with suppress(OSError, ValueError), os.popen(LIST_PROCESSES) as listing:
        for line in listing:
            pid, parent = map(int, line.split())
            children.setdefault(parent, []).append(pid)
    descendants = children.pop(os.getpid(), [])
    for pid in descendants:  # The list grows meanwhile.
        descendants += children.pop(pid, [])
    for pid in descendants:
        for kill in (os.killpg, os.kill):  # If it leads a group, that may hold orphans.
            with suppress(OSError):
                kill(pid, signal.SIGKILL)


def kill_children() -> None:
    if not ADOPTS_ORPHANS:
        return
    pids = [int(name) for name in os.listdir("/proc") if name.isdecimal()]
    children = [pid for pid in pids if parent_of(pid) == os.getpid()]
    for pid in children:
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def parent_of(pid: int) -> int | None:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            after_name = file.read().rpartition(b")")[2]  # The name is in brackets, and may hold any character.
        _state, parent, *_ = after_name.split()
        return int(parent)
    except (OSError, ValueError):
        return None


if __name__ == "__main__":
    serve()
