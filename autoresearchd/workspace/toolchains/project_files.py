"""The files of a project, as a toolchain looks at them to propose commands."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from autoresearchd.base.text import json_object
from autoresearchd.git.repository import Repository

Manifest = dict[str, Any]


class ProjectFiles:
    """What a worktree would have, which is what is committed, and what only the user's checkout has.

    Paths are relative to the project's folder.
    """

    def __init__(self, repository: Repository, commit: str) -> None:
        self.folder = repository.folder
        self.root = repository.root
        self._repository = repository
        self._commit = commit
        self._entries = repository.entries(commit)
        self.tracked = [path for path in self._entries if not path.startswith("../")]

    def has(self, path: str) -> bool:
        """Is this file committed? It may lie outside the project's folder."""
        return path in self._entries

    def has_in(self, folder: Path, name: str) -> bool:
        """Is a file of this name committed in `folder`, which is given in full?"""
        return self.has(os.path.relpath(folder / name, self.folder))

    def matching(self, regex: str) -> list[str]:
        """List the committed files in the project's folder whose path matches."""
        return [path for path in self.tracked if re.search(regex, path)]

    def contain(self, regex: str) -> bool:
        """Does the text of any committed file in the project's folder match?"""
        found = self._repository.git.maybe("grep", "-qIE", regex, self._commit, "--", str(self.folder))
        return found is not None

    def containing(self, text: str, among: str) -> list[str]:
        """List the committed files whose path matches `among`, and whose text has a line that matches `text`."""
        found = self._repository.git.maybe("grep", "-lIzE", text, self._commit, "--", str(self.folder)) or ""
        hits = {self._repository.relative(hit.partition(":")[2]) for hit in found.split("\0") if hit}
        return [path for path in self.matching(among) if path in hits]

    def untracked(self, *names: str) -> list[str]:
        """Pick the files and folders that the user's checkout has, and of which nothing is committed."""
        present = [name for name in names if (self.folder / name).exists()]
        return [name for name in present if not self.matching(rf"^{re.escape(name)}(/|$)")]

    def text(self, path: str) -> str:
        """Read a committed file. One that is missing is empty."""
        if not self.has(path):
            return ""
        return self._repository.content(self._entries[path].object).decode(errors="replace")

    def json(self, path: str) -> Manifest:
        """Read a committed JSON file. One that is missing or broken is empty."""
        return json_object(self.text(path))

    def toml(self, path: str) -> Manifest:
        """Read a committed TOML file. One that is missing or broken is empty."""
        try:
            return tomllib.loads(self.text(path))
        except tomllib.TOMLDecodeError:
            return {}


def section(manifest: Manifest, key: str) -> Manifest:
    """Return the table under a key, or an empty one if the manifest has none there."""
    value = manifest.get(key)
    if isinstance(value, dict):
        return value
    return {}
