"""Claude Code, headless and confined to its checkout."""

import json
import os
import shutil
from typing import Any

from autoresearchd.agents.claude_stream import Stream
from autoresearchd.agents.protocol import Ending, Reply, Task, answer_schema, json_object
from autoresearchd.config import schema
from autoresearchd.state import paths
from autoresearchd.state.errors import Blocked
from autoresearchd.state.text import one_line
from autoresearchd.workspace import process
from autoresearchd.workspace.workspace import Workspace, last_lines

_GRACE_SECONDS = 10  # After SIGINT, Claude Code reports its cost. After any other signal it does not.
_MOST_TURNS = 200

_ENVIRONMENT = {
    "CLAUDE_CODE_MAX_RETRIES": "2",  # By default a bad login takes ten retries and three minutes.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "16000",  # The budget is checked after each response, so this bounds overshoot.
}

_ERRORS: dict[str | None, tuple[Ending, str]] = {
    "authentication_failed": ("blocked", "Log in with `claude auth login`, or set ANTHROPIC_API_KEY."),
    "billing_error": ("blocked", "Add credit in the Anthropic Console."),
    "rate_limit": ("rate_limited", ""),
    "server_error": ("rate_limited", ""),
}
_LIMITS = {"error_max_budget_usd": "the experiment's cap", "error_max_turns": "its limit of turns"}


class Claude:
    def __init__(self, settings: schema.Agent) -> None:
        self._settings = settings
        self._program = os.path.expanduser(settings.command or "claude")

    def check(self, workspace: Workspace) -> None:
        if not shutil.which(self._program):
            raise Blocked(
                f"Claude Code ({one_line(self._program)}) is not on PATH. "
                "Install it with `npm install -g @anthropic-ai/claude-code`, or set `agent.command`."
            )

    def run(self, task: Task) -> Reply:
        stream = Stream(task.checkout.folder, task.on_activity, task.on_cost)
        result = process.run(
            self._arguments(task),
            cwd=task.checkout.folder,
            env=task.workspace.environment(task.checkout, "agent") | _user_settings().get("env", {}) | _ENVIRONMENT,
            seconds=task.workspace.seconds,
            grace=_GRACE_SECONDS,
            stdin=task.prompt,
            on_stdout=stream.feed,
        )
        ending, message = _ending(stream, result)
        final = stream.result
        answer = final.answer if final else {}
        if ending == "finished" and task.role != "critic":
            answer = {"description": stream.last_text.strip().split("\n")[0]} | answer
        denied = sorted({denial.tool_name for denial in final.permission_denials}) if final else []
        return Reply(ending, answer, message, denied, result.output)

    def _arguments(self, task: Task) -> list[str]:
        tools = "Read,Glob,Grep" if task.role == "critic" else "Read,Edit,Write,Glob,Grep,Bash"
        return [
            os.path.abspath(shutil.which(self._program) or self._program),
            *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            # acceptEdits stops at the working folder. An allow rule in the user's settings would open that boundary.
            *("--permission-mode", "acceptEdits", "--tools", tools, "--setting-sources", "project"),
            *("--strict-mcp-config", "--settings", str(_write_settings(task))),
            *("--max-budget-usd", f"{task.budget_usd:.4f}", "--max-turns", str(_MOST_TURNS)),
            *("--json-schema", json.dumps(answer_schema(task.role))),
            *(("--model", self._settings.model) if self._settings.model else ()),
            *self._settings.args,
        ]


def has_sandbox(workspace: Workspace) -> bool:
    """Claude Code confines Bash with its own use of bubblewrap, which does not nest inside ours, and needs socat."""
    return workspace.sandboxed and shutil.which("socat") is not None


def _write_settings(task: Task) -> os.PathLike[str]:
    """A file rather than an argument, since `apiKeyHelper` may spell out a key."""
    workspace, place = task.workspace, task.checkout
    private = [os.path.realpath(path) for path in workspace.private]
    fixed = [os.path.realpath(path) for path in (*workspace.linked, workspace.cache("measure"))]
    commands = dict.fromkeys([*workspace.project.benchmarks, *workspace.project.measured])
    settings: dict[str, Any] = {
        "disableAllHooks": True,
        "autoMemoryEnabled": False,
        "claudeMdExcludes": [str(folder / "CLAUDE.md") for folder in (paths.claude_dir(), *place.root.parents)],
        "permissions": {
            "allow": ["Bash"] if has_sandbox(workspace) else [f"Bash({command})" for command in commands],
            "deny": [
                f"{tool}(/{path}{below})"
                for tool, places in (("Read", private), ("Edit", fixed))
                for path in places
                for below in ("", "/**")
            ],
        },
        "sandbox": {"enabled": False},
    }
    if has_sandbox(workspace):
        writable = [workspace.cache("agent"), place.private_git_dir, *workspace.granted()]
        settings["sandbox"] = {
            "enabled": True,
            "allowUnsandboxedCommands": False,
            "failIfUnavailable": True,
            "filesystem": {
                "allowWrite": [str(path) for path in writable],
                "denyWrite": [*fixed, str(workspace.repository.common_dir)],
                "denyRead": private,
            },
        }
    if helper := _user_settings().get("apiKeyHelper"):
        settings["apiKeyHelper"] = helper
    file = place.scratch / "settings.json"
    file.touch(mode=0o600)
    file.write_text(json.dumps(settings))
    return file


def _user_settings() -> dict[str, Any]:
    """How the user reaches the model, which leaving out their settings would drop."""
    try:
        settings = json_object((paths.claude_dir() / "settings.json").read_text(errors="replace"))
    except OSError:
        return {}
    env = settings.get("env")
    return settings | {"env": {name: str(value) for name, value in env.items()} if isinstance(env, dict) else {}}


def _ending(stream: Stream, result: process.Result) -> tuple[Ending, str]:
    final = stream.result
    if result.timed_out:
        return "limit", "the agent reached its time limit"
    if final is None:
        return "failed", f"Claude Code exited with {result.code} and no result\n{last_lines(result.output)}"
    if final.subtype in _LIMITS:
        return "limit", f"the agent reached {_LIMITS[final.subtype]}"
    if not final.is_error and final.subtype == "success":
        return "finished", ""
    ending, next_step = _ERRORS.get(stream.error, ("failed", ""))
    said = one_line(final.result or " ".join(map(str, final.errors)) or final.subtype, 400)
    return ending, f"Claude Code: {said.rstrip('.')}. {next_step}".strip()
