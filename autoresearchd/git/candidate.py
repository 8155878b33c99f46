"""A candidate: one commit on top of its base, and the facts about it that the checks ask for."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property

from autoresearchd.git.patch import Line, parse
from autoresearchd.git.repository import SUBMODULE, SYMLINK, Difference, Repository, leads_out

_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
_FINGERPRINT_DIGITS = 16


@dataclass(frozen=True)
class Candidate:
    base: str
    commit: str
    tree: str
    files: dict[str, bool]  # Each changed path, with whether it is new.
    escapes: list[str]  # Links that lead out of the repository, and submodules: their content is not in the commit.
    patch: bytes

    @property
    def lines(self) -> int:
        """The number of lines that are added or removed."""
        return len(self._changed_lines)

    @property
    def fingerprint(self) -> str:
        """A digest that is the same for the same edit on another base. Logs hold it, so it must never change.

        Unlike `git patch-id`, it respects indentation.
        """
        if not self._changed_lines:  # Only modes, or binary or empty files.
            return _digest(self.patch)
        names = [os.fsencode(path) for path in self.files]
        lines = [bytes(line) for line in self._changed_lines]
        return _digest(b"\n".join(names + lines))

    @cached_property
    def _changed_lines(self) -> list[Line]:
        return [line for file in parse(self.patch) for line in file.changed_lines]


def make(repository: Repository, base: str, tree: str) -> Candidate | None:
    """Commit `tree` on top of `base`. Returns None if that would change nothing."""
    differences = Difference.all_in(repository.git.fields(*_DIFF, "-z", base, tree))
    if not differences:
        return None
    files = {repository.relative(each.from_root): each.is_new for each in differences}
    escapes = [repository.relative(each.from_root) for each in differences if _escapes(repository, each)]
    commit = repository.commit(tree, base, "experiment: candidate\n")
    patch = repository.git.raw(*_DIFF, "-p", "--binary", base, tree)
    return Candidate(base, commit, tree, files, escapes, patch)


def _escapes(repository: Repository, difference: Difference) -> bool:
    if SUBMODULE in (difference.old.mode, difference.new.mode):
        return True
    if difference.new.mode != SYMLINK:
        return False
    return leads_out(difference.from_root, repository.content(difference.new.object))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_FINGERPRINT_DIGITS]
