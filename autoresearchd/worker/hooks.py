"""The user's own commands around the loop: `notify`, and a project's `before` and `after` hooks.

They run outside the sandbox and without keys. One that fails or hangs is noted, and stops nothing.
"""

import json
import os
from enum import StrEnum
from pathlib import Path

from autoresearchd.base import environment, paths
from autoresearchd.base.text import fit, printable
from autoresearchd.config.schema import Project
from autoresearchd.log import pi, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.process import child

_MOST_ADVICE_BYTES = 8 * 1024
_SECONDS = 30


class Event(StrEnum):
    """What `notify` is told of."""

    WIN = "win"
    FINDING = "finding"
    QUESTION = "question"
    SUGGESTION = "suggestion"
    BLOCKED = "blocked"
    BUDGET = "budget"


class Hooks:
    def __init__(self, project: Project, log: ProjectLog, progress: Progress) -> None:
        self._project = project
        self._log = log
        self._progress = progress

    def before(self, number: int) -> str:
        """Returns advice for the author of experiment `number`."""
        recent = self._log.past.recent
        last_run = None
        if recent:
            last_run = pi.run(recent[-1])
        return self._hook("before", self._project.hooks.before, next_run=number, last_run=last_run)

    def after(self, row: rows.Experiment) -> None:
        if advice := self._hook("after", self._project.hooks.after, run_entry=pi.run(row)):
            self._log.append(rows.Advice(project=self._project.name, text=advice))

    def notify(self, event: Event, message: str, **fields: object) -> None:
        if not self._project.notify:
            return
        time = rows.now().isoformat().replace("+00:00", "Z")
        line = {"event": event, "time": time, "project": self._project.name, "message": message, **fields}
        self._call("notify command", self._project.notify, Path.home(), line)

    def notify_of(self, row: rows.Experiment) -> None:
        """Tell of an experiment's win, and of its findings and its question if they are new."""
        past = self._log.past
        if row.status.is_win:
            message = f"{row.description}: {wording.grounds(row)}"
            self.notify(Event.WIN, message, id=row.id, status=row.status, commit=row.commit)
        for finding in row.findings:
            known = past.findings.known.get(finding.id)
            if known and known.experiment == row.id:
                self.notify(Event.FINDING, wording.finding(finding), id=row.id, finding=finding.id)
        if past.dialogue.question(row.id):
            self.notify(Event.QUESTION, row.question, id=row.id)

    def _hook(self, event: str, command: str | None, **fields: object) -> str:
        if not command:
            return ""
        session = pi.session(self._project, self._log.past)
        line = {"event": event, "cwd": self._project.path, **fields, "session": session}
        return self._call(f"{event} hook", command, Path(self._project.path), line)

    def _call(self, name: str, command: str, folder: Path, line: dict[str, object]) -> str:
        """Returns the start of what the command printed on stdout, or nothing if it failed."""
        printed = ""

        def collect(text: str) -> None:
            nonlocal printed
            if len(printed) <= _MOST_ADVICE_BYTES:
                printed += text + "\n"

        env = environment.without_keys(os.environ)
        env[environment.OWNER] = paths.tag(self._project.name)
        env["PWD"] = str(folder)
        stdin = json.dumps(line) + "\n"
        result = child.run(
            ["/bin/sh", "-c", command], cwd=folder, env=env, seconds=_SECONDS, stdin=stdin, on_stdout=collect
        )
        if result.ok:
            return fit(printable(printed).strip(), _MOST_ADVICE_BYTES)
        if result.timed_out:
            ending = f"was ended after {_SECONDS} seconds"
        else:
            ending = f"failed ({result.code})"
        self._progress.note(f"the {name} {ending}: {result.output}")
        return ""
