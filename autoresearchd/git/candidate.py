"""A candidate: one commit on top of its base, and the facts about it that the ladder asks for."""

import hashlib
import os
import re
from dataclasses import dataclass

from autoresearchd.git.repository import SUBMODULE, SYMLINK, Repository, leads_out

_COMMENTS = (b"#", b"//", b"/*", b"* ", b"*/", b"--", b"<!--")
_PROSE = re.compile(rb'(?i)(?:\.(?:md|rst|adoc)|/(?:readme|licen[cs]e|copying|notice|authors|changelog)[^/]*)"?$')
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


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
        return len(self._changed_lines())

    @property
    def removes_code(self) -> bool:
        """Prose, blank lines and comments do not count, and neither does joining lines."""
        lines = self._changed_lines(without=_PROSE)
        code = [line for line in lines if line[1:].strip() and not line[1:].lstrip().startswith(_COMMENTS)]
        added, removed = ([b"".join(line[1:].split()) for line in code if line[:1] == sign] for sign in (b"+", b"-"))
        return len(added) < len(removed) and sum(map(len, added)) < sum(map(len, removed))

    @property
    def fingerprint(self) -> str:
        """The same for the same edit on another base. Unlike `git patch-id`, it respects indentation."""
        edit = [*map(os.fsencode, self.files), *self._changed_lines()]
        return hashlib.sha256(b"\n".join(edit) if self.lines else self.patch).hexdigest()[:16]

    def _changed_lines(self, without: re.Pattern[bytes] | None = None) -> list[bytes]:
        changed = []
        for file in self.patch.split(b"\ndiff --git "):
            header, _, hunks = file.partition(b"\n@@")
            if not (without and without.search(header.split(b"\n")[0])):
                changed += [line for line in hunks.split(b"\n") if line.startswith((b"+", b"-"))]
        return changed


def make(repository: Repository, base: str, tree: str) -> Candidate | None:
    """Commit `tree` on top of `base`. None if that would change nothing."""
    listing = repository.git.fields(*_DIFF, "-z", base, tree)
    if not listing:
        return None
    files, escapes = {}, []
    for about, from_root in zip(listing[::2], listing[1::2], strict=True):
        old_mode, mode, _, blob, status = about.removeprefix(":").split()
        path = repository.relative(from_root)
        files[path] = status == "A"
        if SUBMODULE in (old_mode, mode) or (mode == SYMLINK and leads_out(from_root, repository.content(blob))):
            escapes.append(path)
    commit = repository.commit(tree, base, "experiment: candidate\n")
    return Candidate(base, commit, tree, files, escapes, repository.git.raw(*_DIFF, "-p", "--binary", base, tree))
