"""Any program as the agent."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autoresearchd.agents.protocol import Ending, Reply, Session, Task
from autoresearchd.base.text import json_object, uncoloured
from autoresearchd.config import schema
from autoresearchd.config.kinds import AgentKind
from autoresearchd.process import child
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.workspace import Workspace

_SIGNAL_CODES = range(129, 193)  # As a shell or the sandbox reports a signal.
_ABSURD_USD = 1e9


class Command:
    can_resume = False
    loads_by_itself: tuple[str, ...] = ()

    def __init__(self, settings: schema.Agent) -> None:
        self._settings = settings

    def check(self, workspace: Workspace) -> None:
        """Do nothing, as nothing can be known of a shell command without running it."""

    def run(self, task: Task) -> Reply:
        command = f"{self._settings.command} {shlex.join(self._settings.args)}".strip()
        shell = task.workspace.shell(task.worktree, command, task.process(AgentKind.COMMAND))
        stdout = _Stdout(task.on_activity)
        result = child.run(
            shell.argv,
            cwd=task.worktree.folder,
            env=shell.env | self._variables(task) | task.variables,
            seconds=task.seconds,
            stdin=task.prompt,
            on_stdout=stdout.feed,
            on_stderr=task.on_activity,
        )

        answer = json_object(uncoloured(stdout.last_line))
        cost = _cost_usd(answer, stdout.last_line, result)
        if cost is not None:
            task.on_cost(cost)

        if result.timed_out:
            return Reply(Ending.LIMIT, answer, "the agent reached its time limit", output=result.output)
        if result.code != 0:
            return Reply(Ending.FAILED, answer, str(CommandFailed(command, result)), output=result.output)
        return Reply(Ending.FINISHED, answer, output=result.output)

    def forget(self, session: Session) -> None:
        """Do nothing, as it is never given one."""

    def describe_commands(self, workspace: Workspace, probe_dir: Path | None = None) -> str:
        return ""

    def _variables(self, task: Task) -> dict[str, str]:
        return {
            "AUTORESEARCH_PROJECT": task.workspace.project.name,
            "AUTORESEARCH_EXPERIMENT": str(task.number),
            "AUTORESEARCH_ROLE": task.role,
            "AUTORESEARCH_MODE": task.mode,
            "AUTORESEARCH_BUDGET_USD": f"{task.budget_usd:.4f}",
            "AUTORESEARCH_MODEL": self._settings.model or "",
            "AUTORESEARCH_WIKI": str(task.wiki or ""),
            "AUTORESEARCH_RESEARCH": "1" if task.research else "",
        }


class _Stdout:
    """Shows what the command prints, other than JSON, and keeps its last line, which may be the answer."""

    def __init__(self, on_activity: Callable[[str], None]) -> None:
        self._on_activity = on_activity
        self.last_line = ""

    def feed(self, line: str) -> None:
        if line.strip():
            self.last_line = line
        if not line.lstrip().startswith("{"):
            self._on_activity(line)


def _cost_usd(answer: dict[str, Any], last_line: str, result: child.Result) -> float | None:
    """Work out what a run cost, or return None if that is unknown. A command that names no cost is free."""
    cost = answer.get("cost_usd")
    if cost is not None:
        return _if_plausible(cost)
    is_garbled = not answer and "cost_usd" in last_line
    if is_garbled or _was_killed(result):
        return None
    return 0.0


def _if_plausible(cost: object) -> float | None:
    if isinstance(cost, bool) or not isinstance(cost, int | float):
        return None
    if 0 <= cost < _ABSURD_USD:
        return float(cost)
    return None


def _was_killed(result: child.Result) -> bool:
    return result.timed_out or result.code < 0 or result.code in _SIGNAL_CODES
