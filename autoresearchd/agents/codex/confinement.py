"""An `Access`, in the terms of Codex. The settings go on its command line, where they outrank its config.toml."""

import json
import os
from typing import Any

from autoresearchd.agents.protocol import Task
from autoresearchd.config import codex_home
from autoresearchd.workspace.access import Access

_PROFILE = "autoresearchd"

# These act outside the sandbox, or carry something from one run to the next.
_FEATURES_OFF = "apps browser_use computer_use goals hooks memories multi_agent plugins shell_snapshot".split()

_FIXED = {
    "approval_policy": "never",
    "default_permissions": _PROFILE,
    "allow_login_shell": False,  # The user's shell profile could export a key again.
    "notify": [],
    "agents.enabled": False,  # A sub-agent's tokens would go uncounted.
    "features": dict.fromkeys(_FEATURES_OFF, False),
}


def arguments(task: Task, access: Access) -> list[str]:
    argv = ["--ignore-rules"]  # A command that the user's rules allow would run outside the sandbox.
    for key, value in _settings(task, access).items():
        argv += ["-c", f"{key}={_toml(value)}"]
    return argv


def _settings(task: Task, access: Access) -> dict[str, object]:
    users_settings = codex_home.settings()
    servers = codex_home.table(users_settings, "mcp_servers")
    folders = (task.worktree.root, task.worktree.folder)
    return _FIXED | {
        "web_search": "live" if task.research else "disabled",
        f"permissions.{_PROFILE}": {"filesystem": _filesystem(access)},
        # By default Codex hands its commands every variable, its own key included.
        "shell_environment_policy.exclude": sorted(access.hidden_variables) + _excluded_by(users_settings),
        # MCP servers run unconfined. A trusted project may name its own, in a file that the agent could have written.
        "mcp_servers": {name: {"enabled": False} for name in servers},
        "projects": {str(folder): {"trust_level": "untrusted"} for folder in folders},
    }


def _filesystem(access: Access) -> dict[str, str]:
    """Map each path that exists to its right. The longest path counts, but "read" does not lift a "deny"."""
    rights = {
        "write": [access.temp, *access.own, *access.granted],
        "read": access.read_only,
        "deny": access.hidden,
    }
    rules = {":root": "read"}
    for right, paths in rights.items():
        for path in paths:
            if path.exists():
                rules[os.path.realpath(path)] = right
    return rules


def _excluded_by(users_settings: dict[str, Any]) -> list[str]:
    """Read the variables that the user keeps from Codex's commands, as our list replaces theirs."""
    excluded = codex_home.table(users_settings, "shell_environment_policy").get("exclude")
    if not isinstance(excluded, list):
        return []
    return excluded


def _toml(value: object) -> str:
    """Write a value as inline TOML, which differs from JSON only in its tables."""
    if isinstance(value, dict):
        pairs = [f"{_toml(key)}={_toml(item)}" for key, item in value.items()]
        return "{" + ",".join(pairs) + "}"
    return json.dumps(value, ensure_ascii=False)
