"""The lines of a prompt that say which files an author may change, and how many."""

from pathlib import Path

from autoresearchd.base.text import listing
from autoresearchd.experiment.model import Plan
from autoresearchd.workspace.scope import claude_folder, command_words
from autoresearchd.workspace.scope.path_rules import is_outside

_MOST_LISTED = 30
_ALWAYS_FROZEN = ["existing tests and scoring scripts", "test runners' config", "package manifests and lock files"]


def scope(plan: Plan) -> str:
    if plan.project.scope:
        allowed = listing(plan.project.scope, _MOST_LISTED)
    elif plan.project.edits_claude_config:
        allowed = listing(list(claude_folder.CLAUDE_CONFIG))
    else:
        allowed = "everything in the working folder"
    if plan.narrowed:
        return f"Scope: {allowed}, and only inside {plan.narrowed}/."
    return f"Scope: {allowed}."


def of_changes(plan: Plan) -> list[str]:
    project = plan.project
    frozen = [*project.frozen, *_named_by_commands(plan), *project.analysis_plan, *_named_by_hooks(plan)]
    lines = ["Frozen: " + listing(frozen + _ALWAYS_FROZEN, _MOST_LISTED + len(_ALWAYS_FROZEN))]
    if lifted := [pattern for pattern in project.unfrozen if pattern not in frozen]:
        lines.append(f"Not frozen, despite that: {listing(lifted, _MOST_LISTED)}.")
    if project.new_tests:
        lines.append(
            f"In this project, new test files are kept if they match {listing(project.new_tests, _MOST_LISTED)}. "
            "Add a file each time: those that exist are frozen."
        )
    lines.append(f"At most {project.max_files} files and {project.max_lines} changed lines.")
    return lines


def _named_by_commands(plan: Plan) -> list[str]:
    """List the frozen files that the commands name.

    The holdout's files are frozen too, but to name them would give them away.
    """
    commands = [*plan.project.commands, *plan.project.setup]
    named = command_words.named_paths(commands) | command_words.recipe_paths(commands)
    pinned = named.intersection(plan.baseline.pinned)
    return sorted(path for path in pinned if plan.rules.is_frozen(path))


def _named_by_hooks(plan: Plan) -> list[str]:
    inside = [path for path in plan.rules.hooked if not is_outside(path)]
    return sorted(path for path in inside if Path(plan.project.path, path).is_file())
