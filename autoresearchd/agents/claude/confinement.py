"""The settings that confine Claude Code to its checkout."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearchd.base import environment, paths
from autoresearchd.config import codex_home
from autoresearchd.workspace import sandbox

if TYPE_CHECKING:  # `status` asks about the sandbox, and needs none of what these load.
    from autoresearchd.agents.protocol import Task
    from autoresearchd.workspace.worktrees import Worktree


def bash_problem(setting: bool | str) -> str | None:
    """Why Claude Code cannot confine Bash. It uses bubblewrap itself, which does not nest inside ours, and socat."""
    if not setting:
        return "`sandbox` is false"
    return sandbox.problem() or (None if shutil.which("socat") else "socat is not installed")


def settings(task: Task) -> dict[str, Any]:
    workspace, place = task.workspace, task.worktree
    is_confined = not bash_problem(workspace.sandboxed)
    hidden = _real([*workspace.private, *_logins()])
    fixed = _real([*workspace.linked, workspace.cache("measure")])
    links = [str(place.folder / path) for path in workspace.project.link]  # Both ends of a link must be allowed.
    bash = ["Bash"] if is_confined else [f"Bash({command})" for command in workspace.project.commands]
    theirs = [
        rule for folder in dict.fromkeys((place.root, place.folder)) for rule in _denials(folder / ".claude", folder)
    ]
    theirs += _denials(paths.claude_dir(), paths.claude_dir())
    walls = {
        "allowWrite": _real([workspace.cache("agent"), place.private_git_dir, *workspace.granted()]),
        "denyWrite": [*fixed, str(workspace.repository.common_dir)],
        "denyRead": hidden,
    }
    readable = [*links, *_real([*workspace.linked, *filter(None, [task.wiki])])]
    return {
        "disableAllHooks": True,
        "autoMemoryEnabled": False,
        "claudeMdExcludes": _unwanted_instructions(task),
        "permissions": {
            "allow": [
                *bash,
                *_rules("Read", readable),
                *["WebSearch"] * task.research,
                *["Skill"] * (task.role == "case"),
            ],
            "deny": [*_rules("Read", hidden), *_rules("Edit", fixed), *theirs],
        },
        "sandbox": {
            "enabled": is_confined,
            "allowUnsandboxedCommands": False,
            "failIfUnavailable": is_confined,
            "filesystem": walls,
        },
    }


def hide_placeholders(place: Worktree) -> None:
    """The sandbox puts devices at names such as .bashrc, on which the agent's `git add -A` would fail."""
    with suppress(FileNotFoundError), (place.private_git_dir / "info" / "exclude").open("a") as file:
        file.write("\n.*\n")


def _unwanted_instructions(task: Task) -> list[str]:
    """A judge must not obey what it judges. A case must get the config under test, and not the live one above it."""
    if task.role == "judge":
        return ["**"]
    above = task.worktree.root.parents if task.role == "case" else ()
    return [
        str(folder / name)
        for folder in above
        for name in ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**")
    ]


def _logins() -> list[Path]:
    """Files that hold keys. The rest of Claude Code's folder has to stay readable, as its Bash starts from there."""
    home, own = Path.home(), paths.claude_dir()
    names = (".credentials.json", "settings.json", "settings.local.json", ".claude.json", "backups")
    codex = codex_home.folder()
    return [*(own / name for name in names), home / ".claude.json", home / ".claude.json.backup", codex]


def _denials(folder: Path, anchor: Path) -> list[str]:
    """Of the user's and the project's rules, only these are kept: any other could open the walls."""
    permissions = environment.claude_settings(folder).get("permissions")
    rules = permissions.get("deny") if isinstance(permissions, dict) else None
    # A path with one leading slash starts where its settings file belongs.
    return [
        re.sub(r"^(Read|Edit|Write)\(/(?!/)", lambda found: f"{found[1]}(/{anchor}/", rule)
        for rule in (rules if isinstance(rules, list) else [])
        if isinstance(rule, str)
    ]


def _rules(tool: str, places: list[str]) -> list[str]:
    return [f"{tool}(/{path}{below})" for path in places for below in ("", "/**")]


def _real(places: Iterable[Path]) -> list[str]:
    return [os.path.realpath(place) for place in places]
