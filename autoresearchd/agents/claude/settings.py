"""The settings that Claude Code runs with, in place of the user's and the project's."""

import re
from pathlib import Path
from typing import Any

from autoresearchd.agents.claude import confinement, shell_rules
from autoresearchd.agents.protocol import Role, Task
from autoresearchd.base import environment, paths
from autoresearchd.workspace.access import Access
from autoresearchd.workspace.worktrees import Worktree

_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**")

# A path with one leading slash starts at the folder that its settings file belongs to.
_RULE_WITH_RELATIVE_PATH = re.compile(r"^(?P<tool>Read|Edit|Write)\(/(?!/)")


def for_task(task: Task, access: Access, tools: list[str]) -> dict[str, Any]:
    settings = _usual(task, access)
    if task.role == Role.REPLAY:
        # With nobody to ask, each use is refused. A `deny` would hide the tool, and the sandbox would allow Bash.
        settings["permissions"] |= {"allow": [], "ask": tools}
        del settings["sandbox"]
    return settings


def _usual(task: Task, access: Access) -> dict[str, Any]:
    denied = confinement.deny_rules(access, task.worktree) + shell_rules.deny_rules(task.workspace)
    return {
        "disableAllHooks": True,
        "autoMemoryEnabled": False,
        "claudeMdExcludes": _unwanted_instructions(task),
        "permissions": {
            "allow": _allowed_tools(task) + confinement.allow_rules(access),
            "deny": denied + _their_denials(task.worktree),
        },
        "sandbox": confinement.bash_sandbox(access, enabled=shell_rules.is_confined(task.workspace)),
    }


def working_folders(worktree: Worktree) -> list[Path]:
    """List the worktree's root and, in a monorepo, the project's folder in it."""
    if worktree.folder == worktree.root:
        return [worktree.root]
    return [worktree.root, worktree.folder]


def _allowed_tools(task: Task) -> list[str]:
    rules = shell_rules.allow_rules(task.workspace, task.probe_dir)
    if task.research:
        rules.append("WebSearch")
    if task.role == Role.CASE:
        rules.append("Skill")
    return rules


def _unwanted_instructions(task: Task) -> list[str]:
    """List the files such as CLAUDE.md that Claude Code must not load, as patterns."""
    if task.role == Role.JUDGE:
        return ["**"]  # A judge must not obey what it judges.
    patterns = []
    if task.role.tries_config:  # It must get the config under test, and not the live one above it.
        for folder in task.worktree.root.parents:
            patterns += [str(folder / name) for name in _INSTRUCTION_FILES]
    return patterns


def _their_denials(worktree: Worktree) -> list[str]:
    """Collect the project's and the user's `deny` rules. Any other rule of theirs could lift the confinement."""
    rules = []
    for folder in working_folders(worktree):
        rules += _denials_in(folder / ".claude", anchor=folder)
    rules += _denials_in(paths.claude_dir(), anchor=paths.claude_dir())
    return rules


def _denials_in(folder: Path, anchor: Path) -> list[str]:
    permissions = environment.claude_settings(folder).get("permissions")
    if not isinstance(permissions, dict):
        return []
    rules = permissions.get("deny")
    if not isinstance(rules, list):
        return []
    return [_made_absolute(rule, anchor) for rule in rules if isinstance(rule, str)]


def _made_absolute(rule: str, anchor: Path) -> str:
    """Rewrite a rule so that it means the same in our settings file as in its own."""
    return _RULE_WITH_RELATIVE_PATH.sub(lambda match: f"{match['tool']}(/{anchor}/", rule)
