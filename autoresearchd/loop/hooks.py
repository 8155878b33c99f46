"""The user's own commands around the loop: `notify`, and a project's `before` and `after` hooks.

They run outside the sandbox and without keys. One that fails or hangs is noted, and stops nothing.
"""

import json
import os
from pathlib import Path

from autoresearchd.base import environment, paths
from autoresearchd.base.text import fit, printable
from autoresearchd.log import pi, rows
from autoresearchd.loop.job import Job
from autoresearchd.process import child

MOST_ADVICE_BYTES = 8 * 1024

_SECONDS = 30


def notify(job: Job, event: str, message: str, **fields: object) -> None:
    if job.project.notify:
        time = rows.now().isoformat().replace("+00:00", "Z")
        line = {"event": event, "time": time, "project": job.name, "message": message, **fields}
        _call(job, "notify command", job.project.notify, Path.home(), line)


def before(job: Job, number: int) -> str:
    """Returns advice for this experiment's agent."""
    recent = job.past.recent
    return _hook(job, "before", next_run=number, last_run=pi.run(recent[-1]) if recent else None)


def after(job: Job, row: rows.Experiment) -> None:
    if advice := _hook(job, "after", run_entry=pi.run(row)):
        job.log.append(rows.Advice(project=job.name, text=advice))


def _hook(job: Job, event: str, **fields: object) -> str:
    project = job.project
    if not (command := getattr(project.hooks, event)):
        return ""
    line = {"event": event, "cwd": project.path, **fields, "session": pi.session(project, job.past)}
    return _call(job, f"{event} hook", command, Path(project.path), line)


def _call(job: Job, name: str, command: str, folder: Path, line: dict[str, object]) -> str:
    """Returns the start of what the command printed on stdout, or nothing if it failed."""
    printed = ""

    def collect(text: str) -> None:
        nonlocal printed
        printed += text + "\n" if len(printed) <= MOST_ADVICE_BYTES else ""

    env = environment.without_keys(os.environ) | {environment.OWNER: paths.tag(job.name), "PWD": str(folder)}
    result = child.run(
        ["/bin/sh", "-c", command],
        cwd=folder,
        env=env,
        seconds=_SECONDS,
        stdin=json.dumps(line) + "\n",
        on_stdout=collect,
    )
    if not result.ok:
        ending = f"was ended after {_SECONDS} seconds" if result.timed_out else f"failed ({result.code})"
        job.progress.note(f"the {name} {ending}: {result.output}")
    return fit(printable(printed).strip(), MOST_ADVICE_BYTES) if result.ok else ""
