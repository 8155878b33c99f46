"""Runs one command, and sees to it that nothing the command started outlives it.

A script, started as `python -I -S warden.py LINE_FD ARGV...`. It imports little, since it starts once per command.
The line is a socket to the caller. A byte on it interrupts the command; its closing, also by the caller's death,
kills everything. The warden answers with the exit code and the wall time.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` would import `enum`, which doubles start-up.
import os
import select
import sys
import time

PR_SET_CHILD_SUBREAPER = 36


def main(line: int, argv: list[str]) -> None:
    if argv[0] != "bwrap":  # It ends its own, and ctypes is slow to load.
        adopt_orphans()
    for descriptor in os.listdir("/dev/fd"):  # The caller's locks stay with the warden, and never reach the command.
        if int(descriptor) > 2:
            attempt(os.set_inheritable, int(descriptor), False)
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    started = time.perf_counter()
    child = launch(argv)
    code = wait(child, line, woken)
    seconds = time.perf_counter() - started
    kill_all(child)
    attempt(os.write, line, f"{code} {seconds}".encode())


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent dies becomes our child, however it detached itself."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def launch(argv: list[str]) -> int:
    if child := os.fork():
        return child
    try:
        os.setsid()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that.
            signal.signal(number, signal.SIG_DFL)
        os.execvp(argv[0], argv)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {argv[0]}: {error.strerror}\n"))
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


def attempt(action: "Callable[..., object]", *arguments: object) -> None:
    try:  # noqa: SIM105
        action(*arguments)
    except OSError:
        pass


TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
