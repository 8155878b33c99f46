"""An `Access`, in the terms of Claude Code: permission rules for its file tools, and a sandbox for its Bash.

In both, a denial holds for all that lies below a path, whatever is allowed further down.
"""

from __future__ import annotations

import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearchd.base import system
from autoresearchd.workspace import sandbox

if TYPE_CHECKING:  # `status` asks about the sandbox, and needs none of what these load.
    from autoresearchd.workspace.access import Access
    from autoresearchd.workspace.worktrees import Worktree


def bash_problem(setting: bool | str) -> str | None:
    """Say why Claude Code cannot confine Bash. It uses the same sandbox as we do, and may need socat too."""
    if not setting:
        return "`sandbox` is false"
    if sandbox.problem():
        return sandbox.problem()
    if system.THIS.claude_needs_socat and not shutil.which("socat"):
        return "socat is not installed"
    return None


def bash_sandbox(access: Access, *, enabled: bool) -> dict[str, Any]:
    """Build the `sandbox` setting."""
    # Where a path that may not be written is missing, the sandbox can put a placeholder file at its name.
    read_only = [path for path in access.read_only if path.exists()]
    return {
        "enabled": enabled,
        "allowUnsandboxedCommands": False,
        "failIfUnavailable": enabled,
        "filesystem": {
            "allowWrite": [str(path) for path in access.own + access.granted],
            "denyWrite": [str(path) for path in read_only],
            "denyRead": [str(path) for path in access.hidden + sandbox.socket_folders()],
        },
        "network": {"allowLocalBinding": True, "allowAllUnixSockets": True},  # Tests start servers of their own.
    }


def allow_rules(access: Access) -> list[str]:
    """Build the rules that let the file tools out of the worktree. A link needs one for each of its ends."""
    return _rules("Read", access.inputs)


def deny_rules(access: Access, worktree: Worktree) -> list[str]:
    """Build the rules that keep the file tools from what is hidden or read-only."""
    # A rule for a folder around the worktree, such as a bare repository, would forbid every edit.
    fixed = [path for path in access.read_only if path.exists() and not worktree.root.is_relative_to(path)]
    return _rules("Read", access.hidden) + _rules("Edit", fixed)


def prelude(access: Access) -> str:
    """Write the script that Bash reads before each command, which drops the keys that Claude Code itself needs."""
    return f"unset {shlex.join(sorted(access.hidden_variables))}\n"


def hide_placeholders(worktree: Worktree) -> None:
    """Have git ignore the devices that the sandbox puts at names such as .bashrc, on which `git add -A` would fail."""
    exclude = worktree.private_git_dir / "info" / "exclude"
    with suppress(FileNotFoundError), exclude.open("a") as file:
        file.write("\n.*\n")


def _rules(tool: str, paths: list[Path]) -> list[str]:
    """Build a rule for each path and for all below it. In a rule, an absolute path starts with two slashes."""
    rules = []
    for path in paths:
        rules.append(f"{tool}(/{path})")
        rules.append(f"{tool}(/{path}/**)")
    return rules
