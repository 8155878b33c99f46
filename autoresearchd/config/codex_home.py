"""The user's own settings for Codex."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def settings() -> dict[str, Any]:
    """Read config.toml. A broken one counts as empty, because Codex explains the fault better than we could."""
    try:
        return tomllib.loads((folder() / "config.toml").read_text(errors="replace"))
    except (OSError, tomllib.TOMLDecodeError):
        return {}


def table(parent: Mapping[str, Any], key: str) -> dict[str, Any]:
    """The TOML table under `key`, or an empty one if something else is there."""
    found = parent.get(key)
    if isinstance(found, dict):
        return found
    return {}


def key_variables() -> set[str]:
    """The variables from which the user's model providers take their keys. These may have any name."""
    providers = table(settings(), "model_providers")
    variables = []
    for name in providers:
        provider = table(providers, name)
        variables.append(provider.get("env_key"))
        variables.extend(table(provider, "env_http_headers").values())
    return {str(variable) for variable in variables if variable}
