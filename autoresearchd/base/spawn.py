"""Starting other processes of this program."""

import os
import subprocess
import sys
from pathlib import Path

from autoresearchd.base import environment, paths


def own_command(*arguments: str) -> list[str]:
    """The command that runs this program with this Python, whatever PATH and the current folder hold."""
    return [sys.executable, "-X", "utf8", "-P", "-m", "autoresearchd", *arguments]


def daemon_environment() -> dict[str, str]:
    """The environment that a daemon started from this process should have."""
    env = environment.lasting(os.environ)
    if folder := claude_config_dir():
        env["CLAUDE_CONFIG_DIR"] = folder
    return env


def claude_config_dir() -> str:
    """CLAUDE_CONFIG_DIR, for a process that works in another folder. It is empty if the variable is not set."""
    given = os.environ.get("CLAUDE_CONFIG_DIR", "")
    if not given or os.path.isabs(given):
        return given  # Letter for letter, as Claude Code finds its login in the Keychain by this text.
    return str(paths.claude_dir())


def daemon(config: Path, *, holding: tuple[int, ...] = ()) -> subprocess.Popen[bytes]:
    """Start a daemon that shares no terminal, pipe or session with the caller. A second one exits by itself.

    It keeps the descriptors in `holding`, and so their locks, for as long as it lives.
    """
    paths.ensure(paths.state_dir())
    with paths.daemon_output().open("ab") as output:
        return subprocess.Popen(
            own_command("daemon", "--config", str(config)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            env=daemon_environment(),
            start_new_session=True,
            pass_fds=holding,
        )
