"""Claude Code, headless and confined to its checkout."""

import json
import os
import shutil
from typing import Any

from autoresearchd.agents.claude import confinement, login
from autoresearchd.agents.claude.stream import Stream
from autoresearchd.agents.protocol import Ending, Reply, Task
from autoresearchd.base import environment
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config import schema
from autoresearchd.process import child
from autoresearchd.workspace import study, worktrees
from autoresearchd.workspace.workspace import Workspace, last_lines

_GRACE_SECONDS = 10  # After SIGINT, Claude Code reports its cost. After any other signal it does not.
_MOST_TURNS = 200

_ENVIRONMENT = {
    "CLAUDE_CODE_MAX_RETRIES": "2",  # By default a bad login takes ten retries and three minutes.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "16000",  # The budget is checked after each response, so this bounds overshoot.
    "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1",  # The project's CLAUDE.md, without its settings.
    "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "0",
}

_ERRORS: dict[str | None, tuple[Ending, str]] = {
    "authentication_failed": (Ending.BLOCKED, "Log in with `claude auth login`, or set ANTHROPIC_API_KEY."),
    "billing_error": (Ending.BLOCKED, "Add credit in the Anthropic Console."),
    "rate_limit": (Ending.RATE_LIMITED, ""),
    "server_error": (Ending.RATE_LIMITED, ""),
}
_LIMITS = {"error_max_budget_usd": "the experiment's cap", "error_max_turns": "its limit of turns"}


class Claude:
    def __init__(self, settings: schema.Agent) -> None:
        self._settings = settings
        self._billing: login.Billing | None = None

    def check(self, workspace: Workspace) -> None:
        if workspace.project.study_data and (cause := confinement.bash_problem(workspace.sandboxed)):
            raise Blocked(f"{study.REFUSAL}: {cause}. Claude Code's sandbox needs bubblewrap and socat.")
        self._billing = login.verify(self._program(), self._settings, workspace)

    def run(self, task: Task) -> Reply:
        stream, env = Stream(task.worktree.folder, task.on_activity, task.on_cost), self._environment(task)
        confinement.hide_placeholders(task.worktree)
        # Bash may write to Claude Code's temporary folder, which the user's sessions would share. Its path must be
        # short enough for a socket, or the shared one is used after all.
        with worktrees.short_temp(task.workspace.project.name) as temp:
            result = child.run(
                self._arguments(task, confinement.settings(task) | login.key_helper(env)),
                cwd=task.worktree.folder,
                env=env | {"CLAUDE_CODE_TMPDIR": temp},
                seconds=task.workspace.seconds,
                grace=_GRACE_SECONDS,
                stdin=task.prompt,
                on_stdout=stream.feed,
                must_stop=lambda: stream.overage,
            )
        ending, message = _ending(stream, result)
        final = stream.result
        answer = final.answer if final else {}
        if ending == Ending.FINISHED:
            answer = {"description": stream.last_text.strip().split("\n")[0]} | answer
        denied = sorted({denial.tool_name for denial in final.permission_denials}) if final else []
        return Reply(ending, answer, message, denied, result.output)

    def _program(self) -> str:
        program = os.path.expanduser(self._settings.command or "claude")
        if found := shutil.which(program):
            return os.path.abspath(found)
        raise Blocked(
            f"Claude Code ({one_line(program)}) is not on PATH. "
            "Install it with `npm install -g @anthropic-ai/claude-code`, or set `agent.command`."
        )

    def _environment(self, task: Task) -> dict[str, str]:
        billing = self._billing or login.verify(self._program(), self._settings, task.workspace)
        env = login.variables(billing, task.workspace.environment(task.worktree, "agent"))
        # Bash reads this file before each command. CLAUDE_CODE_SUBPROCESS_ENV_SCRUB would also turn off acceptEdits.
        prelude = task.worktree.scratch / "prelude.sh"
        prelude.write_text(f"unset {' '.join(sorted(environment.KEYS))}\n")
        return env | _ENVIRONMENT | {"CLAUDE_ENV_FILE": str(prelude)}

    def _arguments(self, task: Task, settings: dict[str, Any]) -> list[str]:
        place, file = task.worktree, task.worktree.scratch / "settings.json"
        file.write_text(json.dumps(settings))
        is_case = task.role == "case"  # The config under test is the folder's `.claude`, which has no settings.
        tools = "Read,Glob,Grep" if task.read_only else "Read,Edit,Write,Glob,Grep,Bash"
        tools += ",WebSearch" * task.research + ",Skill,Task" * is_case
        return [
            self._program(),
            *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            # acceptEdits stops at the checkout. The user's or the project's settings could allow more, or bring a key.
            *("--permission-mode", "acceptEdits", "--tools", tools, "--setting-sources", "project" * is_case),
            *("--add-dir", *dict.fromkeys(map(str, (place.root, place.folder)))),
            *("--strict-mcp-config", "--settings", str(file), "--max-turns", str(_MOST_TURNS)),
            *(("--json-schema", json.dumps(task.schema)) if task.schema else ()),
            *(("--model", self._settings.model) if self._settings.model else ()),
            *self._settings.args,
            *("--max-budget-usd", f"{task.budget_usd:.4f}"),  # The last one counts.
        ]


def _ending(stream: Stream, result: child.Result) -> tuple[Ending, str]:
    final = stream.result
    if stream.overage:
        return Ending.RATE_LIMITED, "the plan is used up and requests went on as paid overage, so the agent was stopped"
    if result.timed_out:
        return Ending.LIMIT, "the agent reached its time limit"
    if final is None:
        how = f"was killed by signal {-result.code}" if result.code < 0 else f"exited with {result.code}"
        words = "\n".join(line for line in result.output.split("\n") if not line.startswith('{"'))
        return Ending.FAILED, f"Claude Code {how} and gave no result\n{last_lines(words)}".rstrip()
    if final.subtype in _LIMITS:
        return Ending.LIMIT, f"the agent reached {_LIMITS[final.subtype]}"
    if not final.is_error and final.subtype == "success":
        return Ending.FINISHED, ""
    ending, next_step = _ERRORS.get(stream.error, (Ending.FAILED, ""))
    said = one_line(final.result or " ".join(map(str, final.errors)) or final.subtype, 400)
    return ending, f"Claude Code: {said.rstrip('.')}. {next_step}".strip()
