"""What the loop asks of an agent, and what it gets back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from autoresearchd.config.kinds import AgentKind
from autoresearchd.friction.model import Action
from autoresearchd.measure.probes import probe
from autoresearchd.measure.runner import SEED_VARIABLE
from autoresearchd.workspace.access import Access, Actor, Process
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

REPORT_FIELDS = ("description", "hypothesis", "learned", "next", "question")

Schema = dict[str, Any]  # JSON Schema.
TEXT: Schema = {"type": "string"}


class Role(StrEnum):
    """What an agent is asked to do. A `command` agent gets the word as AUTORESEARCH_ROLE."""

    EDIT = "edit"
    REWORK = "rework"
    REFINE = "refine"
    PROBE = "probe"
    WORKLOAD = "workload"
    CRITIC = "critic"
    JUDGE = "judge"
    CASE = "case"
    REPLAY = "replay"  # Only for Claude Code. It makes one move, and no tool is run.

    @property
    def is_author(self) -> bool:
        return self in (Role.EDIT, Role.REWORK, Role.REFINE)

    @property
    def tries_config(self) -> bool:
        """Whether it runs under the Claude config in its folder, which is what is being measured."""
        return self in (Role.CASE, Role.REPLAY)


class Ending(StrEnum):
    """How an agent's run ended."""

    FINISHED = "finished"
    LIMIT = "limit"  # Of time, turns or money. Its edits so far are judged.
    FAILED = "failed"  # The worker backs off, and blocks the project if that goes on.
    RATE_LIMITED = "rate_limited"  # This is waited out.
    BLOCKED = "blocked"  # A person is needed at once.


@dataclass
class Session:
    """A conversation that goes on over several runs. The agent fills it in."""

    id: str = ""  # Empty while there is nothing to take up.
    cost_usd: float = 0.0  # So far, for an agent that reports only running totals.


@dataclass(frozen=True)
class Terms:
    """What one run may use."""

    usd: float
    seconds: float
    session: Session | None = None  # With none, the agent keeps nothing of the run.


@dataclass(frozen=True)
class Task:
    """One run of an agent: what it is asked, where it works, and what it may spend."""

    role: Role
    prompt: str
    workspace: Workspace
    worktree: Worktree
    number: int
    budget_usd: float
    seconds: float
    on_activity: Callable[[str], None]
    on_cost: Callable[[float], None]  # Never called if the cost stays unknown, and then the whole cap is charged.
    on_session: Callable[[str], None] = lambda _id: None  # Gets the id of what `forget` must delete after a crash.
    schema: Schema | None = None  # Of the answer that it must end with.
    session: Session | None = None
    mode: str = ""
    read_only: bool = False
    wiki: Path | None = None
    research: bool = False  # It may search the web.
    probe_dir: Path | None = None  # Where it is to write a probe or a workload.

    @property
    def variables(self) -> dict[str, str]:
        """What the commands of any agent need, in order to try out a probe."""
        if self.probe_dir is None:
            return {}
        return {probe.FOLDER_VARIABLE: str(self.probe_dir), SEED_VARIABLE: "1"}

    def process(self, agent: AgentKind) -> Process:
        """Describe this run to the rules of access."""
        return Process(Actor.AGENT, agent, read_only=self.read_only, wiki=self.wiki, probe_dir=self.probe_dir)

    def access(self, agent: AgentKind) -> Access:
        """Say what an agent of this kind may reach during the run."""
        return self.workspace.access(self.worktree, self.process(agent))


@dataclass(frozen=True)
class Reply:
    """What came of an agent's run, apart from its edits and its cost."""

    ending: Ending
    answer: dict[str, Any] = field(default_factory=dict)
    message: str = ""  # Why it did not finish, with the next step if there is one.
    denied: list[str] = field(default_factory=list)  # The tool's name, for each use of one that was refused.
    output: str = ""
    actions: list[Action] = field(default_factory=list)  # In a replay: the tools that it reached for.
    model: str = ""  # As the agent names the one that ran, if it does.
    warning: str = ""  # For the user, whatever the ending.


class Agent(Protocol):
    can_resume: bool  # Whether it can go on with a `Session`.
    loads_by_itself: tuple[str, ...]  # The project's files of instructions that need not be in its prompt.

    def check(self, workspace: Workspace) -> None:
        """Raise Blocked if a run is sure to fail. Spends nothing."""

    def run(self, task: Task) -> Reply:
        """Run the agent to its end, and report its cost through `task.on_cost`."""

    def forget(self, session: Session) -> None:
        """Delete what it has stored of a conversation."""

    def describe_commands(self, workspace: Workspace, probe_dir: Path | None = None) -> str:
        """Tell the agent which commands it may run, if that is known."""


def object_of(fields: Mapping[str, Schema], required: Iterable[str] | None = None) -> Schema:
    """Build the schema of an object. By default, all of its fields are required."""
    if required is None:
        required = fields
    return {"type": "object", "properties": dict(fields), "required": list(required)}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}
