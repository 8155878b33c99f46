"""Any program as the agent."""

import shlex
from typing import Any

from autoresearchd.agents.protocol import Ending, Reply, Task
from autoresearchd.base.text import json_object, uncoloured
from autoresearchd.config import schema
from autoresearchd.process import child
from autoresearchd.workspace.workspace import CommandFailed, Workspace

_KILLED = range(129, 193)  # As a shell or the sandbox reports a signal.


class Command:
    def __init__(self, settings: schema.Agent) -> None:
        self._settings = settings

    def check(self, workspace: Workspace) -> None:
        """Nothing can be known of a shell command without running it."""

    def run(self, task: Task) -> Reply:
        command = f"{self._settings.command} {shlex.join(self._settings.args)}".strip()
        argv, env = task.workspace.shell(task.worktree, command, "agent", read_only=task.read_only)
        last = ""

        def on_stdout(line: str) -> None:
            nonlocal last
            last = line if line.strip() else last
            if not line.lstrip().startswith("{"):
                task.on_activity(line)

        result = child.run(
            argv,
            cwd=task.worktree.folder,
            env=env | self._variables(task),
            seconds=task.workspace.seconds,
            stdin=task.prompt,
            on_stdout=on_stdout,
            on_stderr=task.on_activity,
        )
        answer = json_object(uncoloured(last))
        was_killed = result.timed_out or result.code < 0 or result.code in _KILLED
        _report_cost(task, answer, may_be_free=not was_killed and bool(answer or "cost_usd" not in last))
        if result.timed_out:
            return Reply(Ending.LIMIT, answer, "the agent reached its time limit", output=result.output)
        if result.code:
            return Reply(Ending.FAILED, answer, str(CommandFailed(command, result)), output=result.output)
        return Reply(Ending.FINISHED, answer, output=result.output)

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


def _report_cost(task: Task, answer: dict[str, Any], *, may_be_free: bool) -> None:
    """A cost that makes no sense is left unknown, like that of an agent that was killed."""
    cost = answer.get("cost_usd")
    if cost is None and may_be_free:
        task.on_cost(0.0)
    elif isinstance(cost, int | float) and not isinstance(cost, bool) and 0 <= cost < 1e9:
        task.on_cost(float(cost))
