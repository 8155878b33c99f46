"""The base class of the tracers, which see whether certain lines of one source file run."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

FOLDER_VARIABLE = "AUTORESEARCH_TRACE_DIR"


@dataclass(frozen=True)
class TracedLine:
    has_run: bool
    is_in_function: bool  # Any other line runs as soon as its file is loaded.


@dataclass(frozen=True)
class Trace:
    """What is asked of a tracer."""

    file: Path  # In a worktree that is thrown away afterwards.
    lines: set[int]  # Counted from 1.
    name: str  # A word that no other trace of this run has.
    folder: Path  # Empty at first. The traced code may write there.
    folder_as_seen: Path  # By that code, which may be in the sandbox.

    def has_mark(self, number: int) -> bool:
        """Whether rewritten code has left this mark, which it does by making an empty file."""
        return (self.folder / f"{self.name}-{number}").exists()


class Tracer(ABC):
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    def prepare(self) -> None:
        """Rewrite the file if need be. The project's set-up comes after this."""
        return

    def variables(self) -> dict[str, str]:
        return {FOLDER_VARIABLE: str(self.trace.folder_as_seen)}

    @abstractmethod
    def results(self) -> list[TracedLine]:
        """One for each of the lines that can run. There are none if the tracer cannot tell."""
