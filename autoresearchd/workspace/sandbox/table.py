"""The sandboxes, and what each has to offer."""

from pathlib import Path
from typing import Protocol

from autoresearchd.base import system
from autoresearchd.base.system import Sandbox
from autoresearchd.workspace.access import Access
from autoresearchd.workspace.sandbox import bubblewrap, seatbelt
from autoresearchd.workspace.worktrees import Worktree


class Translator(Protocol):
    """A module that puts an `Access` into the terms of one sandbox."""

    def confine(self, argv: list[str], access: Access, cwd: Path, mentioned: list[Path]) -> list[str]:
        """Wrap a command. `mentioned` holds the paths that it, the environment or the project refers to."""

    def temp_as_seen(self, worktree: Worktree) -> Path:
        """The path by which a confined command knows a worktree's temporary folder."""


_TRANSLATORS: dict[Sandbox, Translator] = {Sandbox.BUBBLEWRAP: bubblewrap, Sandbox.SEATBELT: seatbelt}

TRANSLATOR = _TRANSLATORS[system.THIS.sandbox]
