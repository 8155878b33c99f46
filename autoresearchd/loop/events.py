"""Telling the user's `notify` command."""

import json
import os
from pathlib import Path

from autoresearchd.ledger import rows
from autoresearchd.loop.job import Job
from autoresearchd.state import environment, paths
from autoresearchd.workspace import process

_SECONDS = 30


def notify(job: Job, event: str, message: str, **fields: object) -> None:
    """A command that fails or hangs is noted, and stops nothing."""
    if not job.config.notify:
        return
    time = rows.now().isoformat().replace("+00:00", "Z")
    line = json.dumps({"event": event, "time": time, "project": job.name, "message": message, **fields})
    env = environment.without_keys(os.environ) | {environment.OWNER: paths.tag(job.name)}
    result = process.run(
        ["/bin/sh", "-c", job.config.notify], cwd=Path.home(), env=env, seconds=_SECONDS, stdin=line + "\n"
    )
    if not result.ok:
        job.progress.note(f"the notify command failed ({result.code}): {result.output}")
