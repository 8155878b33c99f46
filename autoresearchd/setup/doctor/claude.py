"""`doctor`'s check that Claude Code takes our arguments, and sets a run up as we count on."""

import os
import re
import tempfile
from pathlib import Path

from autoresearchd.agents.claude import agent, arguments, events, model_choice
from autoresearchd.config.schema import Agent
from autoresearchd.process import child
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.workspace.failure import last_lines

TESTED_VERSION = "2.1.358"

_CHECK = "claude"
_SECONDS = 60
_UPDATE = "Run `claude update`."
_FREE_PROMPT = "/cost"  # Claude Code answers this by itself.

# Should it ever make a request for that, it has nowhere to send one and nothing to pay with.
_OFFLINE = {
    "ANTHROPIC_API_KEY": "none",
    "ANTHROPIC_BASE_URL": "http://127.0.0.1:0",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}


def check_claude(config: Agent) -> Diagnosis:
    result = _start(config)
    start = _init_event(result.output)
    if start is None:
        said = last_lines(result.output)
        return Diagnosis(_CHECK, Level.FAILURE, f"Claude Code did not start, and may be too old. {_UPDATE}\n{said}")

    name = f"Claude Code {start.version}"
    values = {"version": start.version, "model": start.model}
    if surprise := _surprise(start):
        fix = f"Look for managed settings that do this, or go back with `claude install {TESTED_VERSION}`."
        return Diagnosis(_CHECK, Level.FAILURE, f"{name} {surprise}. {fix}", values)
    if _numbers(start.version) < _numbers(TESTED_VERSION):
        risk = f"is older than the tested {TESTED_VERSION}, and may ignore settings that confine it"
        return Diagnosis(_CHECK, Level.WARNING, f"{name} {risk}. {_UPDATE}", values)
    return Diagnosis(_CHECK, Level.OK, f"{name} starts as expected, with the model {start.model}", values)


def _start(config: Agent) -> child.Result:
    argv = [agent.program(config), *arguments.confined(arguments.EDITING_TOOLS), *arguments.cap(0.01)]
    if model := model_choice.chosen(config):
        argv += ["--model", model]
    env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    with tempfile.TemporaryDirectory() as folder:
        env |= agent.ENVIRONMENT | _OFFLINE | {"CLAUDE_CONFIG_DIR": folder}
        return child.run(argv, cwd=Path(folder), env=env, seconds=_SECONDS, stdin=_FREE_PROMPT)


def _init_event(output: str) -> events.System | None:
    for line in output.splitlines():
        event = events.parse(line)
        if isinstance(event, events.System) and event.subtype == "init":
            return event
    return None


def _surprise(start: events.System) -> str | None:
    """Say how the run differs from what was asked for."""
    if start.permission_mode != arguments.PERMISSION_MODE:
        return f"runs in the mode `{start.permission_mode}`, though told `{arguments.PERMISSION_MODE}`"
    if extra := set(start.tools) - set(arguments.EDITING_TOOLS):
        return f"has tools that it was not given: {', '.join(sorted(extra))}"
    if missing := set(arguments.EDITING_TOOLS) - set(start.tools):
        return f"lacks tools that it was given: {', '.join(sorted(missing))}"
    return None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
