"""Where the well-known ACP agents keep their state."""

import os
from dataclasses import dataclass
from pathlib import Path

# The variables in which they look for a key, beyond those of Claude Code and Codex.
KEY_VARIABLES = (
    "DEEPSEEK_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "OPENCODE_API_KEY",
    "OPENCODE_AUTH_CONTENT",
    "OPENROUTER_API_KEY",
    "XAI_API_KEY",
)


@dataclass(frozen=True)
class Home:
    """A folder that an agent has to write in, in order to start at all."""

    variable: str  # It moves the folder's parent.
    usual_parent: str
    name: str
    is_parent_shared: bool  # Other programs go by that variable too.
    logins: tuple[str, ...] = ()  # Files that it rewrites when it renews a token.
    settings: tuple[str, ...] = ()  # As glob patterns.

    @property
    def folder(self) -> Path:
        parent = os.environ.get(self.variable) or self.usual_parent
        return Path(parent).expanduser().absolute() / self.name


HOMES = (
    Home("XDG_CONFIG_HOME", "~/.config", "opencode", is_parent_shared=True, settings=("*",)),
    Home("XDG_DATA_HOME", "~/.local/share", "opencode", is_parent_shared=True, logins=("auth.json", "mcp-auth.json")),
    Home("XDG_STATE_HOME", "~/.local/state", "opencode", is_parent_shared=True, settings=("model.json",)),
    Home(
        "GEMINI_CLI_HOME",
        "~",
        ".gemini",
        is_parent_shared=False,
        logins=("oauth_creds.json", "gemini-credentials.json", "google_accounts.json"),
        settings=("settings.json", ".env", "GEMINI.md", "installation_id", "policies", "trustedFolders.json"),
    ),
)


def folders() -> list[Path]:
    return [home.folder for home in HOMES]


def logins() -> list[Path]:
    return [home.folder / name for home in HOMES for name in home.logins]
