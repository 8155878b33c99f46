"""Running shell commands under one profiler, within a time limit."""

import math
import shlex
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from msgspec import structs

from autoresearchd.base import labels
from autoresearchd.config.choices import Suite
from autoresearchd.measure.meters.suite import short_run
from autoresearchd.measure.profiling.model import Profile
from autoresearchd.measure.profiling.sources import Sources
from autoresearchd.measure.profiling.summary import Tally
from autoresearchd.measure.runner import new_seed, seeded
from autoresearchd.process import child
from autoresearchd.workspace.access import Actor, Process
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.toolchains.profiler import Profiler, Recording
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_MOST_SECONDS = 60
_SECONDS_TO_SAVE = 10
_ENOUGH_SECONDS = 1  # Of samples. Brief commands are run again until they have given so much.
_MOST_RUNS = 5
_SECONDS_FOR_REPEATS = 10
_STATUS = "status"


@dataclass(frozen=True)
class Subject:
    """What is profiled."""

    commands: list[str]
    rules: PathRules
    suite: Suite = Suite.NONE


def record(workspace: Workspace, worktree: Worktree, subject: Subject, kind: type[Profiler]) -> Profile:
    """Profile the subject's commands with one profiler. Raises CommandFailed."""
    if problem := kind.problem():
        return Profile(failure=problem)
    if not kind.needs_own_build(subject.commands):
        return _Runs(workspace, worktree, subject, kind).record(builds=False)
    with workspace.worktree(labels.PROFILED, worktree.commit, setup=False) as own:
        return _Runs(workspace, own, subject, kind).record(builds=True)


def run_for(
    seconds: float, workspace: Workspace, worktree: Worktree, command: str, variables: Mapping[str, str]
) -> child.Result:
    """Run a command as a measured one is run, but with another time limit. It may fail."""
    shell = workspace.shell(worktree, command, Process(Actor.MEASURE))
    env = shell.env | seeded(new_seed()) | dict(variables)
    return child.run(shell.argv, cwd=worktree.folder, env=env, seconds=seconds)


class _Runs:
    def __init__(self, workspace: Workspace, worktree: Worktree, subject: Subject, kind: type[Profiler]) -> None:
        self._workspace = workspace
        self._worktree = worktree
        self._subject = subject
        self._kind = kind
        self._tracked = set(workspace.repository.entries(worktree.commit))
        sources = Sources(worktree, subject.rules, self._tracked)
        self._tally = Tally(sources, is_suite=subject.suite != Suite.NONE)

    def record(self, *, builds: bool) -> Profile:
        with self._workspace.temporary_folder(self._worktree) as (folder, as_seen):
            profiler = self._kind(Recording(self._worktree.root, folder, as_seen))
            if builds:
                self._build(profiler)
            is_whole = self._sample(profiler)
        if self._tally.weight:
            profile = self._tally.profile()
            return structs.replace(profile, profiler=profiler.name, counts=profiler.counts, is_partial=not is_whole)
        if not is_whole:
            return Profile(failure=f"{profiler.name} could not follow the command to its end, within the time limit")
        return Profile(failure=f"{profiler.name} saw nothing: {profiler.why_empty}")

    def _build(self, profiler: Profiler) -> None:
        """The benchmarks that are not measured are run too, as they may build what is."""
        worktree = self._worktree
        project = self._workspace.project
        files = [worktree.folder / path for path in self._tracked if worktree.is_entry(path)]
        profiler.prepare_build([file for file in files if not file.is_symlink()])
        variables = seeded(new_seed()) | self._variables(profiler, {})
        for command in (*project.setup, *project.unmeasured):
            self._workspace.check(worktree, command, env=variables)
        if profiler.builds_in_command:
            for command in self._subject.commands:
                with ExitStack() as exits:
                    arguments, variables = self._additions(profiler, command, exits)
                    self._workspace.check(worktree, command, env=seeded(new_seed()) | variables, arguments=arguments)
        for _ in profiler.stacks():  # What the build has run is no part of the profile.
            pass

    def _sample(self, profiler: Profiler) -> bool:
        """Return whether every command has run to its end at least once."""
        started = time.monotonic()
        deadline = started + min(_MOST_SECONDS, self._workspace.seconds)
        for runs in range(_MOST_RUNS):
            has_ended = all(self._run(profiler, command, deadline) for command in self._subject.commands)
            for stack in profiler.stacks():
                self._tally.add(stack)
            if not has_ended:
                return runs > 0
            is_brief = self._tally.weight < _ENOUGH_SECONDS  # The briefest may fall between two samples.
            if not is_brief or time.monotonic() - started > _SECONDS_FOR_REPEATS:
                break
        return True

    def _run(self, profiler: Profiler, command: str, deadline: float) -> bool:
        """Return whether it ran to its end. A wrapper need not pass the exit status on, so that goes through a file."""
        seconds = math.ceil(deadline - time.monotonic())
        if seconds <= 0:
            return False
        status = profiler.recording.folder / _STATUS
        status.unlink(missing_ok=True)
        status_as_seen = shlex.quote(str(profiler.recording.folder_as_seen / _STATUS))
        with ExitStack() as exits:
            arguments, variables = self._additions(profiler, command, exits)
            script = f"(\n{command.rstrip()} {shlex.join(arguments)}\n) 2>&1\necho $? > {status_as_seen}"
            line = profiler.wrapped(["/bin/sh", "-c", script], seconds)
            result = run_for(seconds + _SECONDS_TO_SAVE, self._workspace, self._worktree, line, variables)
        code = status.read_text().strip() if status.is_file() else ""
        if code.isdecimal() and int(code):
            raise CommandFailed(command, replace(result, code=int(code), timed_out=False))
        return bool(code)

    def _additions(self, profiler: Profiler, command: str, exits: ExitStack) -> tuple[Sequence[str], dict[str, str]]:
        """The arguments and variables of one run."""
        if self._subject.suite == Suite.NONE:
            return [], self._variables(profiler, {})
        of_tool = exits.enter_context(short_run(self._workspace, self._worktree, self._subject.suite, command))
        return of_tool.arguments, self._variables(profiler, of_tool.variables)

    def _variables(self, profiler: Profiler, of_tool: Mapping[str, str]) -> dict[str, str]:
        added = dict(of_tool)
        return added | profiler.variables(self._workspace.environment(self._worktree) | added)
