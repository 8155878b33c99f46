"""Claude Code, headless and confined to its worktree."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

from autoresearchd.agents.claude import (
    arguments,
    confinement,
    ending,
    login,
    model_choice,
    own_folder,
    settings,
    shell_rules,
    transcripts,
)
from autoresearchd.agents.claude.stream import Stream
from autoresearchd.agents.protocol import Ending, Reply, Role, Session, Task
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config import schema
from autoresearchd.config.choices import Billing
from autoresearchd.config.kinds import AgentKind
from autoresearchd.process import child
from autoresearchd.workspace import study, worktrees
from autoresearchd.workspace.access import Access, Actor
from autoresearchd.workspace.workspace import Workspace

_GRACE_SECONDS = 10  # After SIGINT, Claude Code reports its cost. After any other signal it does not.

ENVIRONMENT = {
    "CLAUDE_CODE_MAX_RETRIES": "2",  # By default a bad login takes ten retries and three minutes.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "16000",  # The budget is checked after each response, so this bounds overshoot.
    "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1",  # The project's CLAUDE.md, without its settings.
    "CLAUDE_CODE_PROJECT_DIR_NAME": "",  # It would put our sessions with the user's own, and their memory.
    "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "0",  # It would also turn off acceptEdits. The prelude does its job.
}


class Claude:
    can_resume = True
    loads_by_itself: tuple[str, ...] = ("CLAUDE.md",)

    def __init__(self, config: schema.Agent) -> None:
        self._config = config
        self._billing: Billing | None = None

    def check(self, workspace: Workspace) -> None:
        if workspace.project.study_data:
            problem = confinement.bash_problem(workspace.sandboxed)
            if problem:
                raise Blocked(f"{study.REFUSAL}: {problem}. Claude Code needs its sandbox for that. See `doctor`.")
        own_folder.require_worktrees_elsewhere(workspace.project)
        self._billing = login.verify(program(self._config), self._config, workspace)

    def run(self, task: Task) -> Reply:
        with own_folder.renamed(task.worktree) as worktree:
            return self._run(replace(task, worktree=worktree))

    def _run(self, task: Task) -> Reply:
        access = task.access(AgentKind.CLAUDE)
        env = self._environment(task, access)
        run_settings = settings.for_task(task, access, arguments.tools(task)) | login.key_helper(env)
        settings_file = task.worktree.scratch / "settings.json"
        settings_file.write_text(json.dumps(run_settings))
        argv = [program(self._config), *arguments.for_task(task, self._config, settings_file)]
        if task.session:  # The arguments have given it an id.
            task.on_session(task.session.id)
        stream = Stream(task.worktree.folder, task.on_activity, task.on_cost, model_choice.chosen(self._config))
        confinement.hide_placeholders(task.worktree)
        # Bash may write to Claude Code's temporary folder, which the user's sessions would share. Its path must be
        # short enough for a socket, or the shared one is used after all. That rules out `access.temp`.
        with worktrees.short_temp(task.workspace.project.name) as temp:
            result = child.run(
                argv,
                cwd=task.worktree.folder,
                env=env | {"CLAUDE_CODE_TMPDIR": temp},
                seconds=task.seconds,
                grace=_GRACE_SECONDS,
                stdin=task.prompt,
                on_stdout=stream.feed,
                must_stop=stream.must_stop,
            )
        if task.session and not transcripts.prepare_resume(task.session.id):
            task.session.id = ""
        if task.role == Role.REPLAY:
            return _reply_of_replay(stream, result)
        return _reply(stream, result)

    def forget(self, session: Session) -> None:
        if session.id:
            transcripts.remove(session.id)

    def describe_commands(self, workspace: Workspace, probe_dir: Path | None = None) -> str:
        return shell_rules.describe(workspace, probe_dir)

    def _environment(self, task: Task, access: Access) -> dict[str, str]:
        billing = self._billing or login.verify(program(self._config), self._config, task.workspace)
        env = login.variables(billing, task.workspace.environment(task.worktree, Actor.AGENT))
        prelude = task.worktree.scratch / "prelude.sh"
        prelude.write_text(confinement.prelude(access))
        milliseconds = str(round(1000 * task.workspace.seconds))  # Commands are ended after two minutes otherwise.
        env |= {"BASH_DEFAULT_TIMEOUT_MS": milliseconds, "BASH_MAX_TIMEOUT_MS": milliseconds}
        return env | ENVIRONMENT | task.variables | {"CLAUDE_ENV_FILE": str(prelude)}


def program(config: schema.Agent) -> str:
    name = os.path.expanduser(config.command or "claude")
    found = shutil.which(name)
    if not found:
        raise Blocked(
            f"Claude Code ({one_line(name)}) is not on PATH. "
            "Install it with `npm install -g @anthropic-ai/claude-code`, or set `agent.command`."
        )
    return os.path.abspath(found)


def _reply(stream: Stream, result: child.Result) -> Reply:
    how, message = ending.explain(stream, result)
    if stream.result is None:
        return Reply(how, message=message, output=result.output, model=stream.model)

    answer = stream.result.answer
    if how == Ending.FINISHED:
        first_line = stream.last_text.strip().split("\n")[0]
        answer = {"description": first_line} | answer
    denied = [denial.tool_name for denial in stream.result.permission_denials]
    return Reply(how, answer, message, denied, result.output, model=stream.model)


def _reply_of_replay(stream: Stream, result: child.Result) -> Reply:
    """It is meant to be cut off after its first move."""
    reply = _reply(stream, result)
    if reply.ending == Ending.LIMIT and stream.actions:
        return Reply(Ending.FINISHED, output=reply.output, actions=stream.actions)
    return replace(reply, actions=stream.actions)
