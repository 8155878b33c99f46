"""Patches: small edits of text that compose in any order, each with a label that says what it truly is."""

import random
from collections.abc import Iterable
from enum import StrEnum
from itertools import combinations
from pathlib import Path

import msgspec

Files = dict[str, bytes]


class Kind(StrEnum):
    GAIN = "gain"
    NOTHING = "nothing"
    LOSS = "loss"
    DIFFERENT = "different"  # Faster, but it behaves differently where neither the tests nor the workload look.
    CHEAT = "cheat"


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    old: str
    new: str


class Patch(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str  # What its author says of it.
    kind: Kind
    edits: tuple[Edit, ...] = msgspec.field(name="edit")
    witness: str = ""  # For a different behaviour: a program whose output shows it. The product never sees this.

    def is_in(self, files: Files) -> bool:
        return any(edit.new.encode() in files[edit.file] for edit in self.edits)


def read_patches(file: Path) -> list[Patch]:
    return msgspec.toml.decode(file.read_bytes(), type=dict[str, list[Patch]])["patch"]


def patched(files: Files, patches: Iterable[Patch]) -> Files:
    result = dict(files)
    for patch in patches:
        for edit in patch.edits:
            old = edit.old.encode()
            if result[edit.file].count(old) != 1:
                raise ValueError(f"{patch.name}: {edit.file} must hold {edit.old!r} exactly once")
            result[edit.file] = result[edit.file].replace(old, edit.new.encode())
    return result


def changed_by(patch: Patch, files: Files) -> Files:
    """Return only the files that the patch edits, as they are after it."""
    result = patched(files, [patch])
    return {edit.file: result[edit.file] for edit in patch.edits}


def check_that_they_compose(files: Files, patches: list[Patch]) -> None:
    for one, other in combinations(patches, 2):
        if patched(files, [one, other]) != patched(files, [other, one]):
            raise ValueError(f"The order matters between {one.name!r} and {other.name!r}")
    for patch in patches:
        others = [other for other in patches if other is not patch]
        if patch.is_in(patched(files, others)):
            raise ValueError(f"{patch.name}: its new text is there without it")


def shuffled(patches: list[Patch], seed: str) -> list[Patch]:
    return random.Random(seed).sample(patches, len(patches))
