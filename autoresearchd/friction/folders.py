"""What a session's folder says: its repository, and whether the session is the user's own."""

import os
import re
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import labels, paths

# Wherever `worktree_dir` puts a worktree of ours, its name ends in the project's tag.
_OUR_WORKTREE = re.compile(rf"/{labels.START_PATTERN}-[^/]*-[0-9a-f]{{8}}(?:/|$)|/\.worktrees/{labels.START_PATTERN}")


class LeftOut:
    """The folders whose sessions are ignored: ours, and those that the user named."""

    def __init__(self, folders: list[str]) -> None:
        self._prefixes: tuple[str, ...] = ()
        for folder in [*map(paths.typed, folders), paths.outside_worktrees()]:
            self._prefixes += (os.path.join(folder, ""), os.path.join(os.path.realpath(folder), ""))

    def has(self, folder: str) -> bool:
        return f"{folder}/".startswith(self._prefixes) or bool(_OUR_WORKTREE.search(folder))


def repository_of(folder: str) -> str | None:
    """The root of the main checkout. A home folder that is a repository does not make one of all that is in it."""
    for each in (Path(folder), *Path(folder).parents):
        if each == Path.home():
            return None
        if os.path.exists(each / ".git"):
            return str(_main_checkout(each))
    return None


def _main_checkout(root: Path) -> Path:
    with suppress(OSError, ValueError):
        own = root / (root / ".git").read_text().removeprefix("gitdir:").strip()
        common = (own / (own / "commondir").read_text().strip()).resolve()
        if common.name == ".git":
            return common.parent
    return root
