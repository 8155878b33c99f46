"""Node workspaces, whose packages reach each other through links in node_modules."""

import json
from collections.abc import Iterable
from pathlib import Path

_INSTALLS = {
    "pnpm-lock.yaml": ("pnpm", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn", "yarn install --frozen-lockfile"),
    "bun.lock": ("bun", "bun install --frozen-lockfile"),
    "package-lock.json": ("npm", "npm ci --no-audit --no-fund"),
}
_PLAIN_NPM = ("npm", "npm install --no-package-lock --no-audit --no-fund")


def workspace_root(folder: Path) -> Path | None:
    """The top of the workspace that a folder belongs to, within its repository."""
    for each in (folder, *folder.parents):
        if (each / "pnpm-workspace.yaml").exists() or _declares_workspaces(each / "package.json"):
            return each
        if (each / ".git").exists():
            break
    return None


def manager(tracked: Iterable[str]) -> tuple[str, str]:
    """The package manager that goes with these files, and its command to install just what the lock file says."""
    names = set(tracked)
    return next((each for lock, each in _INSTALLS.items() if lock in names), _PLAIN_NPM)


def packages_of(checkout: Path, modules: Path) -> list[str]:
    """The names in a node_modules folder that lead to the source code of `checkout`."""
    found = []
    for link in filter(Path.is_symlink, [*modules.glob("[!.@]*"), *modules.glob("@*/*")]):
        target = link.resolve()
        if target.is_relative_to(checkout) and "node_modules" not in target.relative_to(checkout).parts:
            found.append(link.relative_to(modules).as_posix())
    return sorted(found)


def _declares_workspaces(manifest: Path) -> bool:
    try:
        return "workspaces" in json.loads(manifest.read_bytes())
    except (OSError, ValueError, TypeError):
        return False
