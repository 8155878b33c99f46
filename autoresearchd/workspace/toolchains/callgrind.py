"""Profiling C, C++ and Rust with callgrind. Unlike `perf record`, it needs no right that the sandbox withholds."""

import os
import platform
import re
import shlex
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from autoresearchd.workspace.toolchains.profiler import Frame, Profiler, Stack

_CALLERS = 16
_MOST_SECONDS = 30  # Code runs some 50 times slower, so this is a sample of a long run's start.
_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")
_NOT_FOLLOWED = (*_COMPILERS, "cargo", "rustc", "rustdoc", "ld", "ar", "git", "gnuplot")
_CARGO_PROFILES = ("RELEASE", "BENCH")
_CARGO_RUNNER = "runner"  # Cargo is too slow under callgrind, so it starts its programs through this script.

_NAME = re.compile(r"(?P<key>\w+)=\((?P<id>\d+)\)(?: (?P<name>.*))?")
_COST = re.compile(r"(?P<line>\d+) (?P<instructions>\d+)")
_TABLES = {"fn": "functions", "cfn": "functions", "ob": "programs", "cob": "programs"}  # The other keys name files.


class Callgrind(Profiler):
    name = "callgrind"
    counts = "instructions"
    why_empty = "the command runs no program that was built in the worktree"
    builds_in_command = True

    @staticmethod
    def problem() -> str | None:
        if not (shutil.which("valgrind") and shutil.which("timeout")):
            return "valgrind is not installed"
        return None

    @staticmethod
    def needs_own_build(commands: list[str]) -> bool:
        return True

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Ask for line numbers. Setting CFLAGS would replace a Makefile's own, and with them its optimisation."""
        path = environment.get("PATH", os.defpath)
        for name in _COMPILERS:
            if compiler := shutil.which(name, path=path):
                script = f'#!/bin/sh\nPATH={shlex.quote(path)} exec {shlex.quote(compiler)} "$@" -g\n'
                self.write(f"bin/{name}", script)
        variables = {"PATH": f"{self.recording.folder_as_seen / 'bin'}{os.pathsep}{path}"}
        for profile in _CARGO_PROFILES:
            variables[f"CARGO_PROFILE_{profile}_DEBUG"] = "1"
            variables[f"CARGO_PROFILE_{profile}_STRIP"] = "false"
        runner = self.recording.folder_as_seen / _CARGO_RUNNER
        if not (self.recording.folder / _CARGO_RUNNER).exists():
            self._write_runner([])
        variables[f"CARGO_TARGET_{platform.machine().upper()}_UNKNOWN_LINUX_GNU_RUNNER"] = str(runner)
        return variables

    def wrapped(self, argv: list[str], seconds: int) -> str:
        callgrind = [
            *("valgrind", "--quiet", "--tool=callgrind", "--vgdb=no", "--trace-children=yes"),
            "--trace-children-skip=" + ",".join(f"*/{name}" for name in _NOT_FOLLOWED),
            *(f"--separate-callers={_CALLERS}", "--separate-recs=1", "--compress-pos=no"),
            f"--callgrind-out-file={self.recording.folder_as_seen}/%p.callgrind",
        ]
        self._write_runner(callgrind)
        # `timeout` waits only for its own child. The pipe stays open until every process has saved its part.
        return shlex.join(["timeout", str(min(seconds, _MOST_SECONDS)), *callgrind, *argv]) + " | cat"

    def stacks(self) -> Iterator[Stack]:
        inside = f"{self.recording.root}/"
        for file in self.new_files("*.callgrind"):
            text = file.read_text(errors="replace")
            if inside in text.partition("\nevents:")[2]:  # Any other process is a shell or a build tool.
                yield from _Dump(text, inside).stacks()

    def _write_runner(self, words: list[str]) -> None:
        self.write(_CARGO_RUNNER, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')


class _Dump:
    """One process's costs. A function is named with its callers, as `inner'outer'main`: that is a context."""

    def __init__(self, text: str, inside: str) -> None:
        """`inside` is how the path of each of the worktree's files begins."""
        self._inside = inside
        self._names: dict[tuple[str, str], str] = {}
        self._current: dict[str, str] = defaultdict(str)
        self._sources: dict[str, str] = {}  # For each function, the first of its files that is in the worktree.
        self._programs: dict[str, str] = {}  # Of each function.
        self._own: Counter[tuple[str, str, int]] = Counter()  # By context, file and line.
        self._calls: dict[tuple[str, str], Counter[tuple[str, int]]] = defaultdict(Counter)  # By caller and callee.
        for previous, line in pairwise(text.splitlines()):
            if cost := _COST.fullmatch(line):
                self._add(int(cost["line"]), int(cost["instructions"]), is_call=previous.startswith("calls="))
            elif name := _NAME.fullmatch(line):
                self._set(name["key"], name["id"], name["name"])

    def stacks(self) -> Iterator[Stack]:
        for (context, file, line), instructions in self._own.items():
            functions = context.split("'")[::-1]
            frames = []
            for caller, callee in pairwise(functions):
                for (calling_file, calling_line), _ in self._calls[caller, callee].most_common(1):
                    frames += self._frames(caller, calling_file, calling_line)
            frames += self._frames(functions[-1], file, line)
            yield Stack(tuple(frames), instructions)

    def _frames(self, function: str, file: str, line: int) -> list[Frame]:
        """A line of another file than the function's has been inlined, from a function whose name is lost."""
        if not self._sources:  # It was built without line numbers.
            return [Frame(function, self._programs[function], 0)]
        source = self._sources.get(function)
        if source is None:
            return []
        if file == source:
            return [Frame(function, file, line)]
        if not file.startswith(self._inside):
            return [Frame(function, source, 0)]
        return [Frame(function, source, 0), Frame(f"(inlined in {function})", file, line)]

    def _set(self, key: str, number: str, name: str | None) -> None:
        """A name is spelled out only the first time."""
        entry = (_TABLES.get(key, "files"), number)
        self._current[key] = self._names.setdefault(entry, name or "")
        if key in ("fl", "fi", "fe"):
            self._current["file"] = self._current[key]

    def _add(self, line: int, instructions: int, *, is_call: bool) -> None:
        context = self._current["fn"]
        function = _function(context)
        file = self._current["file"]
        self._programs.setdefault(function, self._current["ob"])
        if file.startswith(self._inside):
            self._sources.setdefault(function, file)
        if is_call:
            self._calls[function, _function(self._current["cfn"])][file, line] += instructions
        elif context:
            self._own[context, file, line] += instructions


def _function(context: str) -> str:
    return context.partition("'")[0]
