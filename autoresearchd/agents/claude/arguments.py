"""Claude Code's command line."""

import json
import uuid
from pathlib import Path

from autoresearchd.agents.claude import model_choice, settings
from autoresearchd.agents.protocol import Role, Session, Task
from autoresearchd.config import schema

PERMISSION_MODE = "acceptEdits"  # It accepts edits in the worktree only.
EDITING_TOOLS = ["Read", "Edit", "Write", "Glob", "Grep", "Bash"]

_READING_TOOLS = ["Read", "Glob", "Grep"]
_MOST_TURNS = 200

_IN_A_REPLAY = (
    "You have looked around this project already, though that is not shown, and it has all that the request mentions. "
    "Do not list or read files. Go straight to the first action that carries out the request."
)


def for_task(task: Task, config: schema.Agent, settings_file: Path) -> list[str]:
    folders = [str(folder) for folder in settings.working_folders(task.worktree)]
    if task.probe_dir:
        folders.append(str(task.probe_dir))

    argv = confined(tools(task), _setting_sources(task.role), task.session)
    argv += ["--add-dir", *folders]
    argv += ["--settings", str(settings_file)]
    if task.role == Role.REPLAY:
        argv += ["--append-system-prompt", _IN_A_REPLAY, "--max-turns", "1"]
    else:
        argv += ["--max-turns", str(_MOST_TURNS)]
    if task.schema:
        argv += ["--json-schema", json.dumps(task.schema)]
    if model := model_choice.chosen(config):
        argv += ["--model", model]
    argv += config.args
    argv += cap(task.budget_usd)  # After the user's arguments, as the last one counts.
    return argv


def confined(allowed_tools: list[str], setting_sources: str = "", session: Session | None = None) -> list[str]:
    """What every run begins with."""
    argv = ["-p", "--output-format", "stream-json", "--verbose", *_for_session(session)]
    argv += ["--permission-mode", PERMISSION_MODE]
    argv += ["--tools", ",".join(allowed_tools)]
    argv += ["--setting-sources", setting_sources]
    argv += ["--strict-mcp-config"]
    return argv


def cap(usd: float) -> list[str]:
    return ["--max-budget-usd", f"{usd:.4f}"]


def tools(task: Task) -> list[str]:
    names = list(_READING_TOOLS if task.read_only else EDITING_TOOLS)
    if task.research:
        names.append("WebSearch")
    if task.role.tries_config:
        names += ["Skill", "Task"]
    return names


def _for_session(session: Session | None) -> list[str]:
    if session is None:
        return ["--no-session-persistence"]
    if session.id:
        return ["--resume", session.id]
    session.id = str(uuid.uuid4())
    return ["--session-id", session.id]


def _setting_sources(role: Role) -> str:
    """Choose whose settings are loaded. The user's or the project's could allow more than ours, or bring a key."""
    if role.tries_config:
        return "project"  # The config under test is the folder's `.claude`, which has no settings.
    return ""
