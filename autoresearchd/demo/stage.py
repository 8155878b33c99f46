"""The demo's temporary home, with the sample repository and a config in it."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autoresearchd.base import environment, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config.choices import PairingChoice, StuckAction
from autoresearchd.config.kinds import AgentKind
from autoresearchd.demo.agent import DemoAgent
from autoresearchd.git.command import Git
from autoresearchd.stats.comparison import Direction
from autoresearchd.workspace import access
from autoresearchd.workspace.removal import remove_tree

_Settings = dict[str, Any]  # A part of the config.

SCRIPTED_PROJECT = "scripted"  # So every view says that the agent is not real.

_REPOSITORY = "wordstats"
_SAMPLE = Path(__file__).parent / "sample"
_PYTHON = shlex.quote(sys.executable)
_CLAUDE_EXPERIMENTS = 3
_EXPERIMENT_USD = 1

# The only variables that the scripted demo keeps.
_BASIC_VARIABLES = (
    *("PATH", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "NO_COLOR"),
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ"),
)
# The only ones that the demo with Claude Code drops. They would lead out of the temporary home.
_FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
# Where Claude Code finds its login.
_LOGIN_VARIABLES = ("HOME", "CLAUDE_CONFIG_DIR")


@contextmanager
def staged(agent: DemoAgent) -> Iterator[Path]:
    """Move this process into a home of its own, with its own tmux server. Yields the config file."""
    home = Path(tempfile.mkdtemp(prefix="autoresearchd-", dir="/tmp")).resolve()  # A socket's path must be short.
    try:
        agent_settings = _prepare_agent(agent, home)  # It needs the real home, so it comes first.
        environment.adopt(_kept_variables(agent) | {"HOME": str(home), "TMUX_TMPDIR": str(home)})
        _make_repository(home / _REPOSITORY)
        yield _write_config(agent, agent_settings)
    finally:
        remove_tree(home)


def _prepare_agent(agent: DemoAgent, home: Path) -> _Settings:
    if agent == DemoAgent.CLAUDE:
        _link_claude_files(home)
        return {"kind": AgentKind.CLAUDE, "command": str(_write_claude_wrapper(home))}
    replay = shlex.join([sys.executable, str(_SAMPLE / "replay.py")])
    return {"kind": AgentKind.COMMAND, "command": replay}


def _link_claude_files(home: Path) -> None:
    """Link to the real login and sessions. So the sandbox hides the one, and our transcripts leave the other."""
    real = paths.claude_dir()
    folder = home / ".claude"
    folder.mkdir()
    for path in {*access.claude_secrets(), real / "projects", real / "session-env"}:
        if path.parent == real:
            (folder / path.name).symlink_to(path)
        elif path.parent == Path.home():
            (home / path.name).symlink_to(path)


def _write_claude_wrapper(home: Path) -> Path:
    """Write a script that starts Claude Code in the real home, where the login is."""
    program = shutil.which("claude")
    if not program:
        raise Failure("Claude Code is not on PATH. Install it, or leave out `--agent claude`.")
    assignments = [f"{name}={os.environ[name]}" for name in _LOGIN_VARIABLES if name in os.environ]
    command = shlex.join(["env", *assignments, program])
    wrapper = home / "claude"
    wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    wrapper.chmod(0o700)
    return wrapper


def _kept_variables(agent: DemoAgent) -> dict[str, str]:
    if agent == DemoAgent.CLAUDE:
        return {name: value for name, value in os.environ.items() if name not in _FOLDER_VARIABLES}
    return {name: value for name, value in os.environ.items() if name in _BASIC_VARIABLES}


def _make_repository(folder: Path) -> None:
    """Make a repository with the sample as its one commit."""
    folder.mkdir()
    Git(folder)("version")  # This says so if git is missing. GitPython would fail as it loads, with a traceback.
    import git

    for file in (_SAMPLE / _REPOSITORY).glob("*.py"):
        shutil.copyfile(file, folder / file.name)
    author = git.Actor("demo", "demo@localhost")
    with git.Repo.init(folder, initial_branch="main") as repository:
        repository.git.add(".")
        repository.index.commit("Count words", author=author, committer=author, skip_hooks=True)


def _write_config(agent: DemoAgent, agent_settings: _Settings) -> Path:
    config = {
        "projects": [_project(agent)],
        "agent": agent_settings,
        "budget": {"daily_usd": _CLAUDE_EXPERIMENTS * _EXPERIMENT_USD, "experiment_usd": _EXPERIMENT_USD},
        "token_threshold": {"context_remaining_pct": 0},  # The demo does not wait for the user's own session.
        "poll_seconds": 1,
    }
    file = paths.default_config()
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(config))  # JSON is also YAML.
    return file


def _project(agent: DemoAgent) -> _Settings:
    project = {
        "path": f"~/{_REPOSITORY}",
        "benchmarks": [f"{_PYTHON} -m unittest -q"],
        "metric": {
            "name": "cpu_time",
            "command": f"{_PYTHON} bench.py",
            "direction": Direction.LOWER,
            "min_effect": "2%",
            "max_minutes": 2,
            "pairing": PairingChoice.TOGETHER,  # On a fast machine, `auto` would find the runs too brief for that.
        },
        "time_limit_minutes": 3,
        "rework": 0,
        "stuck": {"action": StuckAction.CONTINUE},
    }
    if agent == DemoAgent.CLAUDE:
        return project | {"stop": {"experiments": _CLAUDE_EXPERIMENTS}}
    patches = list(_SAMPLE.glob("patches/*.patch"))
    return project | {
        "name": SCRIPTED_PROJECT,
        "stop": {"experiments": len(patches)},
        "probe": True,
        "profile": False,  # A script has no use for one.
    }
