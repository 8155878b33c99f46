"""The settings that confine Codex. They go on its command line, where they outrank the user's config.toml."""

import json
import os
from pathlib import Path

from autoresearchd.agents.protocol import Task
from autoresearchd.base import environment, paths
from autoresearchd.config import codex_home
from autoresearchd.config.codex_home import table

_PROFILE = "autoresearchd"

_FIXED = {
    "approval_policy": "never",
    "default_permissions": _PROFILE,
    "allow_login_shell": False,  # The user's shell profile could export a key again.
    "notify": [],
    "agents.enabled": False,  # A sub-agent's tokens would go uncounted.
    # These act outside the sandbox, or carry something from one run to the next.
    "features": dict.fromkeys(
        "apps browser_use computer_use goals hooks memories multi_agent plugins shell_snapshot".split(), False
    ),
}
_SECRET_IN_HOME = ("auth.json", ".credentials.json", ".env", "config.toml", "sessions", "shell_snapshots")
_SECRET_IN_CLAUDES = (".credentials.json", "settings.json", "settings.local.json", ".claude.json", "backups")


def arguments(task: Task) -> list[str]:
    theirs, place = codex_home.settings(), task.worktree
    keys = environment.KEYS | codex_home.key_variables()
    excluded = table(theirs, "shell_environment_policy").get("exclude")
    settings = _FIXED | {
        "web_search": "live" if task.research else "disabled",
        f"permissions.{_PROFILE}": {"filesystem": _access(task)},
        # By default Codex hands its commands every variable, its own key included.
        "shell_environment_policy.exclude": sorted(keys) + (excluded if isinstance(excluded, list) else []),
        # MCP servers run unconfined. A trusted project may name its own, in a file that the agent could have written.
        "mcp_servers": {name: {"enabled": False} for name in table(theirs, "mcp_servers")},
        "projects": {str(folder): {"trust_level": "untrusted"} for folder in (place.root, place.folder)},
    }
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]


def _access(task: Task) -> dict[str, str]:
    """Where rules overlap, the longest path counts."""
    workspace, place = task.workspace, task.worktree
    writable = [place.temp, workspace.cache("agent")]
    if not task.read_only:
        writable += [place.root, place.private_git_dir, *workspace.granted()]
    fixed = [*workspace.linked, workspace.cache("measure"), workspace.repository.common_dir]
    logins = [*(paths.claude_dir() / name for name in _SECRET_IN_CLAUDES), Path.home() / ".claude.json"]
    hidden = [*workspace.private, *logins, *(codex_home.folder() / name for name in _SECRET_IN_HOME)]
    rules = {":root": "read"}
    for access, places in (("write", writable), ("read", fixed), ("deny", hidden)):
        rules |= {os.path.realpath(path): access for path in places if path.exists()}
    return rules


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
