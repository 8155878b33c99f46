"""State folders that last as long as one worktree, in place of the user's own.

An agent thus cannot alter its settings, and leaves no conversation for the user's history or for a critic to find.
"""

from pathlib import Path

from autoresearchd.config.acp_homes import HOMES, Home


def prepare(root: Path) -> dict[str, str]:
    """Fill `root`, and return the variables that lead there. A later round finds it as the agent left it."""
    parents = {home: root / home.variable.lower() for home in HOMES}
    if not root.exists():
        for home, parent in parents.items():
            _fill(parent, home)
    return {home.variable: str(parent) for home, parent in parents.items()}


def _fill(parent: Path, home: Home) -> None:
    folder = parent / home.name
    folder.mkdir(parents=True)
    for pattern in home.logins + home.settings:
        for entry in home.folder.glob(pattern):
            (folder / entry.name).symlink_to(entry)
    if home.is_parent_shared:  # The agent's commands must still find what uv or pnpm has installed there.
        for neighbour in home.folder.parent.glob("*"):
            if neighbour.name != home.name:
                (parent / neighbour.name).symlink_to(neighbour)
