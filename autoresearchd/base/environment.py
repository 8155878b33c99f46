"""Which environment variables may go where."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autoresearchd.base import paths

# Set for every agent and command that a project starts, to the project's tag.
OWNER = "AUTORESEARCH_OWNER"

# Carries the user's `apiKeyHelper` command, which may spell out a key, to Claude Code.
KEY_HELPER = "AUTORESEARCH_KEY_HELPER"

# Only the gate needs these, so not even an agent gets them.
_ADMIN_KEYS = {"ANTHROPIC_ADMIN_KEY"}

# The variables that hold keys. The config can add to them.
KEYS = {
    *_ADMIN_KEYS,
    KEY_HELPER,
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_ACCESS_TOKEN",
    "CODEX_API_KEY",
    "OPENAI_API_KEY",
}

# These describe the caller's Claude Code session, terminal, service or git command, and mislead what outlives it.
_TRANSIENT = {
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "FORCE_COLOR",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "NOTIFY_SOCKET",
    "TMUX",
    "TMUX_PANE",
    "WATCHDOG_PID",
    "WATCHDOG_USEC",
}
_TRANSIENT_PREFIXES = ("CLAUDE_CODE_SESSION_", "CLAUDE_CODE_MESSAGING_")

# The GIT_* variables that are the user's settings. The others can point git at another repository or index.
_GIT_SETTING_PREFIXES = (
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_LFS_",
    "GIT_SSH",
    "GIT_SSL_",
)

_SHORTEST_KEY = 8  # Hiding a shorter value, such as a placeholder "x", would shred ordinary text.


def lasting(env: Mapping[str, str]) -> dict[str, str]:
    """Keep only the variables that are fit for a process that outlives its caller."""
    return {name: value for name, value in env.items() if not _is_transient(name)}


def adopt(env: Mapping[str, str]) -> None:
    """Make the lasting part of `env` this process's environment."""
    kept = lasting(env)
    for name in os.environ.keys() - kept.keys():
        del os.environ[name]
    os.environ.update(kept)


def without_keys(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in KEYS}


def without_admin_keys(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _ADMIN_KEYS}


def add_admin_key(name: str) -> None:
    """Treat a variable as an admin key from now on. One that is known as an agent's key stays that."""
    if name not in KEYS:
        KEYS.add(name)
        _ADMIN_KEYS.add(name)


def key_values(env: Mapping[str, str]) -> set[bytes]:
    """Collect every key that a child with `env` might print: its own, ours, and those in Claude Code's settings."""
    keys = set()
    for source in (env, os.environ, from_settings()):
        for name in KEYS:
            value = source.get(name, "")
            if len(value) >= _SHORTEST_KEY:
                keys.add(os.fsencode(value))
    return keys


def claude_settings(folder: Path | None = None) -> dict[str, Any]:
    """Read settings.json in a folder of Claude Code's, by default the user's. A missing or broken one is empty."""
    file = (folder or paths.claude_dir()) / "settings.json"
    try:
        settings = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(settings, dict):
        return {}
    return settings


def from_settings() -> dict[str, str]:
    """Read the variables that the user's settings tell Claude Code to set, less any that no process could be given."""
    given = claude_settings().get("env")
    if not isinstance(given, dict):
        return {}
    variables = {}
    for name, value in given.items():
        if value is None:
            continue
        text = _as_text(value)
        if name.isidentifier() and "\0" not in text:
            variables[name] = text
    return variables


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value)


def _is_transient(name: str) -> bool:
    if name.startswith("GIT_"):
        return not name.startswith(_GIT_SETTING_PREFIXES)
    return name in _TRANSIENT or name.startswith(_TRANSIENT_PREFIXES)
