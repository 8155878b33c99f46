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
_PASSING = {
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
_PASSING_PREFIXES = ("CLAUDE_CODE_SESSION_", "CLAUDE_CODE_MESSAGING_")

# The GIT_* variables that are the user's settings. The others can point git at another repository or index.
_GIT_SETTINGS: tuple[str, ...] = (
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_SS",
)
_GIT_SETTINGS += ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_GIT_SETTINGS += ("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_LFS_")

_SHORTEST_KEY = 8  # Hiding a shorter value, such as a placeholder "x", would shred ordinary text.


def lasting(env: Mapping[str, str]) -> dict[str, str]:
    """An environment fit for a process that outlives its caller."""
    return {name: value for name, value in env.items() if not _is_passing(name)}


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
    """From now on, this process treats the variable as a key."""
    if name not in KEYS:
        KEYS.add(name)
        _ADMIN_KEYS.add(name)


def key_values(env: Mapping[str, str]) -> set[bytes]:
    """Every key that a child with `env` might print: its own, ours, and those in Claude Code's settings."""
    values = [source.get(name, "") for source in (env, os.environ, from_settings()) for name in KEYS]
    return {os.fsencode(value) for value in values if len(value) >= _SHORTEST_KEY}


def claude_settings(folder: Path | None = None) -> dict[str, Any]:
    """The settings.json in a folder of Claude Code's, by default the user's. Empty if it is missing or broken."""
    try:
        settings = json.loads(((folder or paths.claude_dir()) / "settings.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def from_settings() -> dict[str, str]:
    """The variables that the user has Claude Code set."""
    env = claude_settings().get("env")
    given = env.items() if isinstance(env, dict) else []
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in given if value is not None}
    return {name: text for name, text in texts.items() if name.isidentifier() and "\0" not in text}


def _is_passing(name: str) -> bool:
    if name.startswith("GIT_"):
        return not name.startswith(_GIT_SETTINGS)
    return name in _PASSING or name.startswith(_PASSING_PREFIXES)
