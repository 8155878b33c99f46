"""The base class of the profilers, which see where a shell command spends its time."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple


class Frame(NamedTuple):
    function: str
    file: str  # Empty if it is not known.
    line: int  # The one that is running, or 0 if that is not known.
    start: int = 0  # The function's first line, if the profiler gives it.


@dataclass(frozen=True)
class Stack:
    frames: tuple[Frame, ...]  # The outermost first.
    weight: float  # In seconds, or else in instructions.


@dataclass(frozen=True)
class Recording:
    """What is asked of a profiler."""

    root: Path  # Of the worktree.
    folder: Path  # Empty at first. The profiled code may write there.
    folder_as_seen: Path  # By that code, which may be in the sandbox.


class Profiler(ABC):
    name: ClassVar[str]
    counts: ClassVar[str] = "CPU time"
    why_empty: ClassVar[str]  # The likely reason why it has recorded nothing.
    builds_in_command: ClassVar[bool] = False  # If so, a run without the profiler has to come first in a new build.

    def __init__(self, recording: Recording) -> None:
        self.recording = recording

    @staticmethod
    def problem() -> str | None:
        """Say why it cannot work on this machine, if it cannot."""
        return None

    @staticmethod
    def needs_own_build(commands: list[str]) -> bool:
        """Whether the project must be built for it, in a worktree that is thrown away afterwards."""
        return False

    def prepare_build(self, sources: list[Path]) -> None:
        """Rewrite such a worktree's files if need be. The project's set-up comes after this."""
        return

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        """What to add to the environment, of the command and of its own build."""
        return {}

    def wrapped(self, argv: list[str], seconds: int) -> str:
        """The shell command that profiles a program. If it can, it saves what it has after `seconds`, and ends."""
        return shlex.join(argv)

    @abstractmethod
    def stacks(self) -> Iterator[Stack]:
        """Read what has been recorded since the last call."""

    def new_files(self, pattern: str) -> Iterator[Path]:
        """Give each file of the recording, and remove it afterwards."""
        for file in sorted(self.recording.folder.glob(pattern)):
            if file.is_file() and not file.is_symlink():
                yield file
                file.unlink()

    def write(self, name: str, text: str) -> Path:
        """Put a script into the recording's folder, and return the path by which commands know it."""
        file = self.recording.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        file.chmod(0o755)
        return self.recording.folder_as_seen / name
