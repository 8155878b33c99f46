"""`doctor`'s checks of the machine."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from autoresearchd.base import system
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Config
from autoresearchd.daemon.service.table import SERVICE
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.setup.install import problems
from autoresearchd.workspace import sandbox
from autoresearchd.workspace.sandbox import remedy

_TIMEOUT_SECONDS = 30
_VERSION_NUMBER = re.compile(r"(?P<major>\d+)\.(?P<minor>\d+)")


def of_machine(config: Config) -> Iterator[Diagnosis]:
    yield _check_program("tmux", "-V", oldest=(3, 2))
    yield _check_program("git", "--version", oldest=(2, 31))
    yield _check_sandbox(config)
    yield _check_hook()
    yield _check_unit()


def _check_program(name: str, version_flag: str, oldest: tuple[int, int]) -> Diagnosis:
    major, minor = oldest
    fix = f"Install {name} {major}.{minor} or later: {system.how_to_install(name)}."
    if not shutil.which(name):
        return Diagnosis(name, Level.FAILURE, f"{name} is not on PATH. {fix}")
    try:
        version = _output_of([name, version_flag])
    except (OSError, subprocess.SubprocessError):
        return Diagnosis(name, Level.FAILURE, f"`{name} {version_flag}` fails. {fix}")
    if _is_older(version, oldest):
        return Diagnosis(name, Level.FAILURE, f"{version} is too old. {fix}")
    return Diagnosis(name, Level.OK, version)


def _output_of(command: list[str]) -> str:
    done = subprocess.run(command, input=b"", capture_output=True, timeout=_TIMEOUT_SECONDS, check=True)
    return one_line(done.stdout.decode(errors="replace"))


def _is_older(version: str, oldest: tuple[int, int]) -> bool:
    number = _VERSION_NUMBER.search(version)
    if number is None:  # A build from source may have none.
        return False
    return (int(number["major"]), int(number["minor"])) < oldest


def _check_sandbox(config: Config) -> Diagnosis:
    try:
        is_on = sandbox.is_on(config.sandbox)
    except Blocked as error:
        return Diagnosis("sandbox", Level.FAILURE, str(error))
    if not is_on:
        return Diagnosis("sandbox", Level.WARNING, _no_sandbox_warning(config))
    uses_claude = any(project.agent.kind == AgentKind.CLAUDE for project in config.projects)
    if uses_claude and system.THIS.claude_needs_socat and not shutil.which("socat"):
        cause = "Without socat, Claude Code may run only the project's own commands, and those unconfined."
        return Diagnosis("sandbox", Level.WARNING, f"{cause} Install it: {system.how_to_install('socat')}.")
    return Diagnosis("sandbox", Level.OK, f"{system.THIS.sandbox} confines the projects' commands")


def _no_sandbox_warning(config: Config) -> str:
    risk = "Code that an agent wrote runs with all your rights"
    if not config.sandbox:
        return f"{risk}, as `sandbox: false` is set. Remove that line from the config."
    return f"{risk}, as {sandbox.problem()}. {remedy.describe()}"


def _check_hook() -> Diagnosis:
    if problem := problems.hook_problem():
        return Diagnosis("hook", Level.WARNING, problem)
    return Diagnosis("hook", Level.OK, "opening Claude Code starts the daemon")


def _check_unit() -> Diagnosis:
    if problem := problems.unit_problem():
        return Diagnosis("unit", Level.FAILURE, problem)
    if SERVICE.is_ours():
        return Diagnosis("unit", Level.OK, "logging in starts the daemon")
    if not SERVICE.is_possible():
        return Diagnosis("unit", Level.OK, f"none, as this system has no {system.THIS.service_manager}")
    advice = "There is no service to start the daemon at login. Run `autoresearchd install`."
    return Diagnosis("unit", Level.WARNING, advice)
