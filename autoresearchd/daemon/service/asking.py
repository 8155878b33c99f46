"""Running a service manager's command."""

import subprocess

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line

_PATIENCE = 120
_LONGEST_ERROR = 400


def ask(*command: str) -> str:
    """Return what the command prints. Raises Failure if it fails."""
    failed = f"`{' '.join(command)}` failed"
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_PATIENCE, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{failed}: {error}") from None
    if done.returncode:
        cause = one_line(done.stderr, _LONGEST_ERROR).rstrip(".")
        raise Failure(f"{failed}: {cause}")
    return done.stdout.strip()
