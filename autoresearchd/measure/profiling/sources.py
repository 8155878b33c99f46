"""Whose code a profiler's file is, and what it says."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.worktrees import Worktree

_ARGUMENTS = re.compile(r"(?<=\w)[(\[<].*")
_CONTINUATIONS = (")", "{", "#", "//")


class Owner(Enum):
    EDITABLE = auto()
    OUT_OF_SCOPE = auto()
    HARNESS = auto()


@dataclass(frozen=True)
class Source:
    path: str  # Relative to the project's folder.
    owner: Owner


class Sources:
    def __init__(self, worktree: Worktree, rules: PathRules, tracked: set[str]) -> None:
        self._worktree = worktree
        self._rules = rules
        self._tracked = tracked
        self.find = cache(self._find)
        self._lines = cache(self._read)

    def text(self, path: str, line: int) -> str:
        lines = self._lines(path)
        if 0 < line <= len(lines):
            return lines[line - 1].strip()
        return ""

    def definition(self, path: str, function: str, line: int) -> int:
        """Find the first line of the function that holds `line`, by its name and indentation. 0 if that fails."""
        lines = self._lines(path)[:line]
        words = re.findall(r"\w+", _ARGUMENTS.sub("", function))
        if not words or not lines:
            return 0
        named = re.compile(rf"\b{words[-1]}\s*[(\[<]")
        depth = _indent(lines[-1]) + 1
        for number, text in reversed(list(enumerate(lines, start=1))):
            if _begins_statement(text) and _indent(text) < depth:
                depth = _indent(text)
                is_call_of_itself = number == line and depth > 0 and not text.rstrip().endswith((":", "{"))
                if named.search(text) and not is_call_of_itself:
                    return number
        return 0

    def body(self, path: str, start: int) -> list[str]:
        """The lines of the function that begins at `start`, but for those that the file has more than once."""
        lines = self._lines(path)
        if not 0 < start <= len(lines):
            return []
        body = [lines[start - 1]]
        for text in lines[start:]:
            if _begins_statement(text) and _indent(text) <= _indent(body[0]):
                break
            body.append(text)
        times = Counter(text.strip() for text in lines)
        return [text for text in map(str.strip, body) if text and times[text] == 1]

    def _find(self, file: str) -> Source | None:
        """None for a file of the language or of a dependency."""
        if not file or file.startswith("<"):
            return None
        if originals := toolchains.originals_of(file):
            return self._first_tracked(originals)
        full = os.path.realpath(self._worktree.folder / file)
        if not full.startswith(f"{self._worktree.root}/"):
            return None
        path = os.path.relpath(full, self._worktree.folder)
        if path in self._tracked:
            return Source(path, self._owner(path))
        if toolchains.is_in_dependency_folder(path) or not self._is_built(path):
            return None
        if self._rules.is_frozen(path):
            return Source(path, Owner.HARNESS)
        return Source(path, Owner.EDITABLE)  # Its sources are taken to be.

    def _first_tracked(self, paths: list[str]) -> Source | None:
        for path in paths:
            if path in self._tracked:
                return Source(path, self._owner(path))
        return None

    def _is_built(self, path: str) -> bool:
        """Whether it is compiled JavaScript, say, or a program without line numbers."""
        file = self._worktree.folder / path
        return file.is_file() and (toolchains.has_built_suffix(path) or os.access(file, os.X_OK))

    def _owner(self, path: str) -> Owner:
        if self._rules.is_frozen(path):
            return Owner.HARNESS
        if self._rules.is_in_scope(path):
            return Owner.EDITABLE
        return Owner.OUT_OF_SCOPE

    def _read(self, path: str) -> list[str]:
        """Only what is tracked is quoted: anything else may hold a secret."""
        file = self._worktree.folder / path
        if path not in self._tracked or file.is_symlink() or not self._worktree.is_entry(path):
            return []
        return file.read_bytes().decode(errors="replace").split("\n")


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _begins_statement(text: str) -> bool:
    return bool(text.strip()) and not text.lstrip().startswith(_CONTINUATIONS)
