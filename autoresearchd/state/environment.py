"""Which environment variables may go where."""

import os
from collections.abc import Mapping

# Set for every agent and command that a project starts, to the project's tag.
OWNER = "AUTORESEARCH_OWNER"

KEYS = {
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_ADMIN_KEY",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_OAUTH_TOKEN",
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


def key_values(env: Mapping[str, str]) -> set[bytes]:
    return {os.fsencode(env[name]) for name in KEYS if len(env.get(name, "")) >= _SHORTEST_KEY}


def _is_passing(name: str) -> bool:
    if name.startswith("GIT_"):
        return not name.startswith(_GIT_SETTINGS)
    return name in _PASSING or name.startswith(_PASSING_PREFIXES)
