"""What the loop asks of a mode."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from autoresearchd.agents.protocol import Schema
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows
from autoresearchd.loop.attempt import Attempt
from autoresearchd.loop.job import Job
from autoresearchd.workspace.survey import Survey


@dataclass
class Proof:
    """A baseline in the making. The mode fills in the row, and adds any readings."""

    job: Job
    row: rows.Baseline
    files: Survey
    earlier: rows.Baseline | None  # Of the same segment.
    readings: list[rows.Readings] = field(default_factory=list)


class Mode(ABC):
    name: ClassVar[str]
    merges: ClassVar[bool] = True  # If not, its experiments end in findings.
    read_only: ClassVar[bool] = False
    builds_on_held: ClassVar[bool] = True  # If not, it looks at the branch itself.
    takes_proposals: ClassVar[bool] = True  # An agent's `next` becomes an idea.
    proves_winners: ClassVar[bool] = False  # A winner needs a baseline of its own before it is built on.
    share: ClassVar[float] = 0.0  # Of the experiment's cap, kept back for comparing.
    instructions: ClassVar[str] = ""  # In place of loop.md.
    fields: ClassVar[Mapping[str, Schema]] = {}  # Of the agent's answer, beyond the usual.

    @abstractmethod
    def prove(self, proof: Proof) -> None:
        """Try a commit before any money is spent on it. Raises RunFailed, CommandFailed or Blocked if it is unfit."""

    @abstractmethod
    def brief(self, attempt: Attempt) -> list[Section]:
        """What the agent must know of its task, and of how that is judged."""

    @abstractmethod
    def compare(self, attempt: Attempt) -> None:
        """Fill in the evidence. Returns for a winner, and raises Dropped for any other ending."""

    def announce(self, job: Job, baseline: rows.Baseline) -> str:
        """A new baseline, in a few words."""
        return ""

    def plan(self, job: Job, base: str, baseline: rows.Baseline) -> str | None:
        """Get ready for the next experiment, or say why the project is done."""
        return None

    def describe(self, attempt: Attempt, files: list[str]) -> str:
        """For an experiment whose agent gave no description."""
        return rows.describe(files)

    def takes(self, attempt: Attempt, path: str, *, new: bool) -> bool:
        """Does a file that the agent changed belong to the candidate?"""
        return not (new and attempt.rules.is_new_test(path))
