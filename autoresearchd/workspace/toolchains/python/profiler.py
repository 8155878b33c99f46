"""Profiling Python with py-spy.

It reads the stacks from outside, so it finds any interpreter behind any wrapper, whatever PYTHONPATH is set to.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator

from autoresearchd.base import system
from autoresearchd.workspace.toolchains.profiler import Frame, Profiler, Stack

_SAMPLES_A_SECOND = 200
_OUTPUT = "stacks.txt"
_BETWEEN_STACKS = re.compile(r'\n(?=process \d+:")')  # A stack quotes its commands, which may have several lines.
_FRAME = re.compile(r"(?P<function>\S+) \((?P<file>.*):(?P<line>\d+)\)")

# py-spy ends the command as soon as no Python runs in it, so one that only waits is put above it.
_KEEPER = (sys.executable, "-I", "-S", "-c", "import os, sys; os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])")


class PythonProfiler(Profiler):
    name = "py-spy"
    why_empty = "the command runs no Python, or too briefly, or this machine forbids ptrace"

    @staticmethod
    def problem() -> str | None:
        if _program() is None:
            return "py-spy is not installed"
        if system.THIS.profiling_needs_root and os.geteuid() != 0:
            return "py-spy needs root on macOS"
        return None

    def wrapped(self, argv: list[str], seconds: int) -> str:
        output = self.recording.folder_as_seen / _OUTPUT
        sampling = ["--subprocesses", f"--rate={_SAMPLES_A_SECOND}", f"--duration={seconds}"]
        saving = ["--format=raw", "--full-filenames", f"--output={output}"]
        return shlex.join([str(_program()), "record", *sampling, *saving, "--", *_KEEPER, *argv])

    def stacks(self) -> Iterator[Stack]:
        for file in self.new_files(_OUTPUT):
            for stack in _BETWEEN_STACKS.split(file.read_text(errors="replace")):
                names, _, samples = stack.rstrip().rpartition(" ")
                frames = tuple(_frames(names))
                is_below_keeper = ";process " in names
                if frames and is_below_keeper and samples.isdecimal():
                    yield Stack(frames, int(samples) / _SAMPLES_A_SECOND)


def _frames(names: str) -> Iterator[Frame]:
    """The first names of a stack are those of processes."""
    for name in names.split(";"):
        if found := _FRAME.fullmatch(name):
            yield Frame(found["function"], found["file"], int(found["line"]))


def _program() -> str | None:
    """pipx and uv put a dependency's programs beside our interpreter, and not on PATH."""
    return shutil.which("py-spy", path=sysconfig.get_path("scripts")) or shutil.which("py-spy")
