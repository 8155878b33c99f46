"""Settings that make toolchains run a checkout's code, rather than answer from a cache or a neighbour."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path


def fair_settings(root: Path, folder: Path) -> dict[str, str]:
    if not shutil.which("go"):
        return {}
    # `go test` replays cached results unless it is given a count. Stamping the version would ask the user's checkout.
    settings = {"GOFLAGS": f"{_go_flags()} -count=1 -buildvcs=false".strip()}
    # Go looks upward for a go.work, so it would find the one in the user's checkout and build their modules.
    outside = any((each / "go.work").exists() for each in root.parents)
    if outside and not any(
        (each / "go.work").exists() for each in (folder, *folder.parents) if each.is_relative_to(root)
    ):
        settings["GOWORK"] = "off"
    return settings


def caches_in(folder: Path) -> dict[str, str]:
    """In the sandbox, the usual caches are read-only."""
    variables = {"GOCACHE": "go-build", "npm_config_cache": "npm", "UV_CACHE_DIR": "uv", "PIP_CACHE_DIR": "pip"}
    return {"XDG_CACHE_HOME": str(folder)} | {name: str(folder / place) for name, place in variables.items()}


@cache
def _go_flags() -> str:
    """The user's own flags, which may come from `go env -w`."""
    if "GOFLAGS" in os.environ:
        return os.environ["GOFLAGS"]
    return subprocess.run(["go", "env", "GOFLAGS"], cwd="/", capture_output=True, text=True, check=False).stdout.strip()
