"""Settings that make toolchains run a checkout's code, rather than answer from a cache or a neighbour."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

# Turbo and Nx replay a task whose inputs they have seen, and share those results among the worktrees of a repository.
# Their daemons would outlive a run. The folders are relative to the checkout.
_TURBO = {
    "TURBO_FORCE": "true",
    "TURBO_CACHE_DIR": ".turbo/cache",
    "TURBO_REMOTE_CACHE_READ_ONLY": "true",  # A forced run is uploaded otherwise.
    "TURBO_DAEMON": "false",
}
_NX = {
    "NX_SKIP_NX_CACHE": "true",
    "NX_CACHE_DIRECTORY": ".nx/cache",
    "NX_WORKSPACE_DATA_DIRECTORY": ".nx/workspace-data",
    "NX_DAEMON": "false",
}


def fair_settings(root: Path, folder: Path) -> dict[str, str]:
    # With pnpm's usual hard links, an edit in node_modules would change the store, and every other checkout with it.
    copies = _pnpm_settings(root, folder, "package_import_method", "clone-or-copy")
    return _go_settings(root, folder) | _TURBO | _NX | copies


def _go_settings(root: Path, folder: Path) -> dict[str, str]:
    if not shutil.which("go"):
        return {}
    # `go test` replays cached results unless it is given a count. Stamping the version would ask the user's checkout.
    settings = {"GOFLAGS": f"{_go_flags()} -count=1 -buildvcs=false".strip()}
    # Go looks upward for a go.work, so it would find the one in the user's checkout and build their modules.
    outside = any((each / "go.work").exists() for each in root.parents)
    if outside and not _has(root, folder, "go.work"):
        settings["GOWORK"] = "off"
    return settings


def caches_in(caches: Path, root: Path, folder: Path) -> dict[str, str]:
    """In the sandbox, the usual caches are read-only. Left to itself, pnpm would start a store in each checkout."""
    variables = {"GOCACHE": "go-build", "npm_config_cache": "npm", "UV_CACHE_DIR": "uv", "PIP_CACHE_DIR": "pip"}
    store = _pnpm_settings(root, folder, "store_dir", str(caches / "pnpm-store"))
    return {"XDG_CACHE_HOME": str(caches)} | {name: str(caches / place) for name, place in variables.items()} | store


def _pnpm_settings(root: Path, folder: Path, name: str, value: str) -> dict[str, str]:
    """Only where pnpm is used, as npm warns of settings that it does not know. The prefix changed in pnpm 11."""
    prefixes = ("npm", "pnpm") if _has(root, folder, "pnpm-lock.yaml") else ()
    return {f"{prefix}_config_{name}": value for prefix in prefixes}


def _has(root: Path, folder: Path, name: str) -> bool:
    """Is there such a file in the project's folder, or above it in the checkout?"""
    return any((each / name).exists() for each in (folder, *folder.parents) if each.is_relative_to(root))


@cache
def _go_flags() -> str:
    """The user's own flags, which may come from `go env -w`."""
    if "GOFLAGS" in os.environ:
        return os.environ["GOFLAGS"]
    return subprocess.run(["go", "env", "GOFLAGS"], cwd="/", capture_output=True, text=True, check=False).stdout.strip()
