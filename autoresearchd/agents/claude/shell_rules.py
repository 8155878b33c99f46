"""Which commands Claude Code may run: any in its own sandbox, and elsewhere those that it needs to work."""

from pathlib import Path

from autoresearchd.agents.claude import confinement
from autoresearchd.log import wording
from autoresearchd.measure.probes.probe import RUN, WORKLOAD
from autoresearchd.workspace.workspace import Workspace

_READING_GIT = ("git diff", "git log", "git show", "git status", "git blame", "git grep", "git ls-files")
_BEYOND_READING = ("--output", "--no-index", "--contents", "--open-files-in-pager", "-O")  # Or beyond the worktree.


def is_confined(workspace: Workspace) -> bool:
    return confinement.bash_problem(workspace.wants_sandbox) is None


def allow_rules(workspace: Workspace, probe_dir: Path | None) -> list[str]:
    if is_confined(workspace):
        return ["Bash"]
    rules = []
    for command in _commands(workspace, probe_dir):
        rules += [f"Bash({command})", f"Bash({command} *)"]
    return rules


def deny_rules(workspace: Workspace) -> list[str]:
    if is_confined(workspace):
        return []
    return [f"Bash(git * {flag}*)" for flag in _BEYOND_READING]


def describe(workspace: Workspace, probe_dir: Path | None) -> str:
    if is_confined(workspace):
        return "You may run any command. It can write in the working folder, and reach localhost but no other host."
    allowed = wording.commands(_commands(workspace, probe_dir))
    return (
        f"You may run only these, exactly as written or with further arguments: {allowed}. "
        "Anything else is denied, so read and search with your own tools."
    )


def _commands(workspace: Workspace, probe_dir: Path | None) -> list[str]:
    project = workspace.project
    commands = [command.strip() for command in project.commands + project.setup]
    if probe_dir:
        commands += [f"sh {probe_dir / RUN}", f"sh {probe_dir / WORKLOAD}", "git checkout -q"]
    return [*commands, *_READING_GIT]
