"""Starting other processes of this program."""

import os
import subprocess
import sys
from pathlib import Path

from autoresearchd.state import environment, paths


def own_command(*arguments: str) -> list[str]:
    return [sys.executable, "-X", "utf8", "-P", "-m", "autoresearchd", *arguments]


def daemon(config: Path) -> subprocess.Popen[bytes]:
    """Start a daemon that shares no terminal, pipe or session with the caller. A second one exits by itself."""
    paths.ensure(paths.state_dir())
    with paths.daemon_output().open("ab") as output:
        return subprocess.Popen(
            own_command("daemon", "--config", str(config)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            env=environment.lasting(os.environ),
            start_new_session=True,
        )
