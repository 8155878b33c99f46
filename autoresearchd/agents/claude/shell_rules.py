"""Which commands Claude Code may run: any in its own sandbox, and elsewhere those that it needs to work."""

from autoresearchd.agents.claude import confinement
from autoresearchd.log import wording
from autoresearchd.workspace.workspace import Workspace

_READING_GIT = ("git diff", "git log", "git show", "git status", "git blame", "git grep", "git ls-files")


def is_confined(workspace: Workspace) -> bool:
    return confinement.bash_problem(workspace.wants_sandbox) is None


def allow_rules(workspace: Workspace) -> list[str]:
    if is_confined(workspace):
        return ["Bash"]
    rules = []
    for command in [*_READING_GIT, *_own_commands(workspace)]:
        rules += [f"Bash({command})", f"Bash({command} *)"]
    return rules


def describe(workspace: Workspace) -> str:
    if is_confined(workspace):
        return "You may run any command. It can write in the working folder, and reach localhost but no other host."
    allowed = wording.commands([*_own_commands(workspace), *_READING_GIT])
    return (
        f"You may run only these, exactly as written or with further arguments: {allowed}. "
        "Anything else is denied, so read and search with your own tools."
    )


def _own_commands(workspace: Workspace) -> list[str]:
    project = workspace.project
    return [command.strip() for command in project.commands + project.setup]
