"""The environment of everything that a test starts. It is built from nothing, so it holds no real credentials."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

AGENT_PROGRAMS = Path(__file__).parent.parent / "programs" / "agents" / "node_modules" / ".bin"

_TOOLS = ("git", "tmux", "node", "go", "bwrap")
_NOTHING_LISTENS = "http://127.0.0.1:9"

# Where rustup keeps its compilers, read before a test moves HOME. It is only asked for the folder of one.
_RUSTUP = {"PATH": os.environ["PATH"], "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))}


def environment_of(world):
    return {
        "HOME": str(world.home),
        "PATH": _search_path(world),
        "TMUX_TMPDIR": str(world.root),
        "LANG": "C.UTF-8",
        "TZ": f"NOON{datetime.now(UTC).hour - 12:+d}",  # It is about noon there, so no test sees the day change.
        "SHELL": "/bin/sh",
        "TERM": "xterm-256color",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_BASE_URL": _NOTHING_LISTENS,  # Until a test starts a model server.
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "SHARED": str(world.shared),
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={world.root}/no-bus",
    }


def use_real_cargo(world):
    sysroot = subprocess.run(["rustc", "--print", "sysroot"], env=_RUSTUP, capture_output=True, text=True, check=True)
    world.env["PATH"] += f"{os.pathsep}{sysroot.stdout.strip()}/bin"


def _search_path(world):
    folders = [str(world.bin), str(AGENT_PROGRAMS), os.path.dirname(sys.executable)]
    for tool in _TOOLS:
        program = shutil.which(tool)
        if program:
            folders.append(os.path.dirname(program))
    folders += ["/usr/bin", "/bin"]
    without_repeats = dict.fromkeys(folders)
    return os.pathsep.join(without_repeats)
