"""Marks for tests that need a program. They skip without it, and in CI a skip fails."""

import shutil
import subprocess

import pytest

from autoresearchd.workspace import sandbox
from harness.environment import AGENT_PROGRAMS

_SANDBOX_PROBLEM = sandbox.problem()

bubblewrap = pytest.mark.skipif(bool(_SANDBOX_PROBLEM), reason=f"no sandbox: {_SANDBOX_PROBLEM}")


def _can_mount():
    return shutil.which("unshare") and subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode == 0


mounts = pytest.mark.skipif(not _can_mount(), reason="`unshare` cannot make a user namespace")


def program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"{name} is not installed")


def file(path, remedy):
    return pytest.mark.skipif(not path.exists(), reason=f"{path} is missing: {remedy}")


def agent(name):
    reason = f"the real {name} program is not installed: install npm, then run `make test`"
    return pytest.mark.skipif(not (AGENT_PROGRAMS / name).exists(), reason=reason)
