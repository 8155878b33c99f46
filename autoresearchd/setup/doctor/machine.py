"""`doctor`'s checks of the machine."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config.schema import Config
from autoresearchd.setup.doctor.diagnosis import Finding
from autoresearchd.setup.install import installer, unit
from autoresearchd.workspace import sandbox

_SECONDS = 30


def of_machine(config: Config) -> Iterator[Finding]:
    yield _program("tmux", "-V", (3, 2))
    yield _program("git", "--version", (2, 31))
    yield _sandbox(config)
    problem = installer.hook_problem()
    yield Finding("hook", "warning" if problem else "ok", problem or "opening Claude Code starts the daemon")
    yield _unit()


def _program(name: str, flag: str, least: tuple[int, int]) -> Finding:
    fix = f"Install {name} {least[0]}.{least[1]} or later: `sudo apt install {name}` or `brew install {name}`."
    if not shutil.which(name):
        return Finding(name, "failure", f"{name} is not on PATH. {fix}")
    try:
        said = subprocess.run([name, flag], input=b"", capture_output=True, timeout=_SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return Finding(name, "failure", f"`{name} {flag}` fails. {fix}")
    version = one_line(said.decode(errors="replace"))
    number = re.search(r"(\d+)\.(\d+)", version)  # A build from source may have none.
    if number and (int(number[1]), int(number[2])) < least:
        return Finding(name, "failure", f"{version} is too old. {fix}")
    return Finding(name, "ok", version)


def _sandbox(config: Config) -> Finding:
    try:
        is_on = sandbox.is_on(config.sandbox)
    except Blocked as error:
        return Finding("sandbox", "failure", str(error))
    if not is_on:
        cause, fix = sandbox.problem(), "On Linux, install bubblewrap and allow it user namespaces."
        if not config.sandbox:
            cause, fix = "`sandbox: false` is set", "Remove that line from the config."
        return Finding("sandbox", "warning", f"Code that an agent wrote runs with all your rights, as {cause}. {fix}")
    if any(project.agent.kind == "claude" for project in config.projects) and not shutil.which("socat"):
        cause = "Without socat, Claude Code may run only the project's own commands, and those unconfined."
        return Finding("sandbox", "warning", f"{cause} Install it: `sudo apt install socat`.")
    return Finding("sandbox", "ok", "bubblewrap confines the projects' commands")


def _unit() -> Finding:
    if problem := installer.unit_problem():
        return Finding("unit", "failure", problem)
    if unit.is_ours():
        return Finding("unit", "ok", "logging in starts the daemon")
    if sys.platform != "linux":
        return Finding("unit", "ok", "none, as this system has no systemd")
    return Finding("unit", "warning", "There is no service to start the daemon at login. Run `autoresearchd install`.")
