"""Seeing which of the changed lines a probe runs, where the toolchain can tell."""

import re

from autoresearchd.base import labels
from autoresearchd.measure.probes import altered, running
from autoresearchd.measure.probes.changes import Change
from autoresearchd.measure.probes.probe import Probe
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.toolchains.tracer import Trace, TracedLine
from autoresearchd.workspace.workspace import Workspace

_NO_CODE = re.compile(r"\W*$|\s*(#\s|//|/\*|\*\s)")  # A blank line, a bracket or a comment.


def code_lines(change: Change) -> set[int]:
    return {number for number, line in change.added.items() if not _NO_CODE.match(line)}


def trace(
    workspace: Workspace, probe: Probe, seed: int, commit: str, changes: list[Change]
) -> dict[str, list[TracedLine]]:
    """Find which changed lines a probe runs, for each file that can be traced. `changes` lead to `commit`."""
    traceable = [(change, kind) for change in changes if (kind := toolchains.tracer_for(change.path))]
    if not traceable:
        return {}
    with (
        workspace.worktree(labels.PROBED, commit, setup=False) as worktree,
        workspace.temporary_folder(worktree) as (folder, folder_as_seen),
    ):
        tracers = {}
        variables: dict[str, str] = {}
        for number, (change, kind) in enumerate(traceable):
            file = worktree.folder / change.path
            tracer = kind(Trace(file, code_lines(change), f"file{number}", folder, folder_as_seen))
            tracer.prepare()
            variables |= tracer.variables()
            tracers[change.path] = tracer
        altered.set_up(workspace, worktree)
        if running.run(workspace, probe, worktree, seed, variables).failure:  # Tracing has broken it.
            return {}
        return {path: lines for path, tracer in tracers.items() if (lines := tracer.results())}
