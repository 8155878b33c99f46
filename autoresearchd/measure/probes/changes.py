"""The files that a candidate changes, as old and new lines."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autoresearchd.git.candidate import Candidate
from autoresearchd.git.repository import Entry, Repository


class Stretch(NamedTuple):
    """Some lines of the new file, and those that the old one had in their place."""

    old: list[str]
    new: list[str]

    @property
    def is_changed(self) -> bool:
        return self.old != self.new


@dataclass(frozen=True)
class Change:
    path: str
    old: list[str]  # Empty if there is no such file.
    new: list[str]

    @cached_property
    def stretches(self) -> list[Stretch]:
        opcodes = SequenceMatcher(None, self.old, self.new).get_opcodes()
        return [
            Stretch(self.old[start:end], self.new[new_start:new_end]) for _, start, end, new_start, new_end in opcodes
        ]

    @property
    def added(self) -> dict[int, str]:
        """The new file's changed lines, by their numbers."""
        added: dict[int, str] = {}
        number = 1
        for stretch in self.stretches:
            if stretch.is_changed:
                added |= enumerate(stretch.new, number)
            number += len(stretch.new)
        return added

    def reversed(self) -> "Change":
        """The change as the base sees it."""
        return Change(self.path, old=self.new, new=self.old)


def of(repository: Repository, candidate: Candidate) -> list[Change]:
    def lines(entry: Entry | None) -> list[str]:
        if entry is None or not entry.is_file:
            return []
        return repository.content(entry.object).decode(errors="surrogateescape").split("\n")

    old = repository.entries(candidate.base)
    new = repository.entries(candidate.commit)
    return [Change(path, lines(old.get(path)), lines(new.get(path))) for path in candidate.files]


def write(file: Path, lines: list[str]) -> None:
    file.write_bytes("\n".join(lines).encode(errors="surrogateescape"))
