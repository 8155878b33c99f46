"""The demo's temporary home, with the sample repositories and a config in it."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autoresearchd.base import environment, paths
from autoresearchd.base.errors import Failure
from autoresearchd.git.command import Git
from autoresearchd.workspace.removal import remove_tree

_SAMPLE = Path(__file__).parent / "sample"
_CLAUDE_EXPERIMENTS = 3
_SHARED = ("PATH", "PYTHONPATH", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE", "TZ")
_PLACES = ("CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")


@contextmanager
def staged(agent: str) -> Iterator[Path]:
    """Move this process into a home of its own, with its own tmux server. Yields the config file."""
    home = Path(tempfile.mkdtemp(prefix="autoresearchd-", dir="/tmp")).resolve()  # A socket's path must be short.
    try:
        if agent == "claude":
            settings = {"kind": "claude", "command": str(_claude_with_login(home))}
            kept = {name: value for name, value in os.environ.items() if name not in _PLACES}
        else:
            settings = {"kind": "command", "command": shlex.join([sys.executable, str(_SAMPLE / "replay.py")])}
            kept = {name: os.environ[name] for name in _SHARED if name in os.environ}
        environment.adopt(kept | {"HOME": str(home), "TMUX_TMPDIR": str(home)})
        _make_repository(home / "wordstats", "Count words")
        _make_repository(home / "bloom", "Add a Bloom filter")
        yield _write_config(settings)
    finally:
        remove_tree(home)


def _claude_with_login(home: Path) -> Path:
    """Claude Code alone sees the real home, where the login is."""
    program = shutil.which("claude")
    if not program:
        raise Failure("Claude Code is not on PATH. Install it, or leave out `--agent claude`.")
    real = [f"{name}={os.environ[name]}" for name in ("HOME", "CLAUDE_CONFIG_DIR") if name in os.environ]
    wrapper = home / "claude"
    wrapper.write_text(f'#!/bin/sh\nexec env {shlex.join([*real, program])} "$@"\n')
    wrapper.chmod(0o700)
    return wrapper


def _make_repository(folder: Path, message: str) -> None:
    folder.mkdir()
    for file in (_SAMPLE / folder.name).glob("*.py"):
        shutil.copyfile(file, folder / file.name)
    git = Git(folder, ("-c", "user.name=demo", "-c", "user.email=demo@localhost"))
    git("init", "--quiet", "--initial-branch=main")
    git("add", ".")
    git("commit", "--quiet", f"--message={message}")


def _write_config(agent: dict[str, str]) -> Path:
    python, is_scripted = shlex.quote(sys.executable), agent["kind"] == "command"
    project = {
        "path": "~/wordstats",
        "name": "scripted-demo" if is_scripted else "wordstats",
        "benchmarks": [f"{python} -m unittest -q"],
        "metric": {"name": "cpu_ms", "command": f"{python} bench.py", "direction": "lower", "min_effect": "5%"},
        "time_limit_minutes": 3,
        "rework": 0,
        "stuck": {"action": "continue"},
        "stop": {"experiments": len([*(_SAMPLE / "patches").glob("*.patch")]) if is_scripted else _CLAUDE_EXPERIMENTS},
    }
    parameters = [
        {"file": "bloom.py", "pattern": 'CHECKSUM = "(.*)"', "values": ["adler32", "crc32"]},
        {"file": "bloom.py", "pattern": "HASHES = (.*)", "values": [1, 2, 5, 12, 24]},
    ]
    sweep = {
        "path": "~/bloom",
        "name": "sweep-demo",
        "metric": {"name": "false_hits", "command": f"{python} bench.py", "direction": "lower", "min_effect": "5%"},
        "agent": {"kind": "sweep", "parameters": parameters},
    }
    budget = {"daily_usd": _CLAUDE_EXPERIMENTS, "experiment_usd": 1}
    file = paths.default_config()
    file.parent.mkdir()
    file.write_text(json.dumps({"projects": [project, sweep], "agent": agent, "budget": budget, "poll_seconds": 1}))
    return file
