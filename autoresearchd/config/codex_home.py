"""The user's own settings for Codex."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def settings() -> dict[str, Any]:
    """Empty if config.toml is broken, which Codex explains better than we could."""
    try:
        return tomllib.loads((folder() / "config.toml").read_text(errors="replace"))
    except (OSError, tomllib.TOMLDecodeError):
        return {}


def table(parent: Mapping[str, Any], key: str) -> dict[str, Any]:
    found = parent.get(key)
    return found if isinstance(found, dict) else {}


def key_variables() -> set[str]:
    """A provider may take its key from a variable of any name."""
    providers = table(settings(), "model_providers")
    tables = [table(providers, name) for name in providers]
    names = [name for each in tables for name in (each.get("env_key"), *table(each, "env_http_headers").values())]
    return {str(name) for name in names if name}
