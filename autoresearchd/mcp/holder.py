"""The process that holds one open experiment for the MCP server.

An experiment needs a main thread of its own, for signals. And a process apart can tidy up after a server that was
killed.
"""

import os
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec

from autoresearchd.base import signals
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import printable
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.edits import saved_edits
from autoresearchd.experiment.model import Plan
from autoresearchd.log import rows, wording
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation
from autoresearchd.log.words import Status
from autoresearchd.mcp.by_hand import ByHand
from autoresearchd.mcp.messages import CANCEL, Message, Request
from autoresearchd.mcp.preview import Previewer

_NEXT = (
    "Edit only inside `worktree`, as `prompt` says, except that you have no time limit and may ask the user. "
    "Call run_experiment for advice. End with log_experiment, in place of the JSON line, or with abandon_experiment."
)
_UNCOUNTED = (
    "Under `integrity: exploratory` every variant that is measured must be counted, and this run would not be. "
    "Submit the variant with log_experiment."
)
_SHOWN = ("project", "id", "status", "reason", "detail", "metric", "files", "commit", "branch", "notes", "cost_usd")


class _Cancelled(signals.Ended):
    """The client no longer waits for its preview."""


def main(config_file: Path, find_project: Callable[[], tuple[Config, Project]], *, takes_idea: bool) -> None:
    log = Log()
    server = _Server(log)
    with suppress(signals.Ended):  # The server has gone, or no longer waits for an answer.
        server.listen()
        try:
            config, project = find_project()
            progress = Progress(project.name, _Relay())
            by_hand = ByHand(config_file, config, project, ProjectLog(log, project.name), progress)
            row = by_hand.conduct(server, takes_idea=takes_idea)
            _send(Message(result=_outcome(row), is_last=True))
        except (Failure, OSError) as error:
            _send(Message(error=printable(str(error)), is_last=True))


class _Server:
    """The MCP server at the other end of our standard streams, as the experiment's client."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_previewing = False

    def listen(self) -> None:
        signals.raise_on_end()
        signal.signal(CANCEL, self._cancel)
        threading.Thread(target=self._read, daemon=True).start()

    def opened(self, plan: Plan, folder: Path, prompt: str) -> None:
        about = {
            "project": plan.project.name,
            "id": plan.number,
            "base": plan.base,
            "unfinished": self._unfinished(plan.project),
            "worktree": printable(str(folder)),
            "next": _NEXT,
            "prompt": prompt,
        }
        _send(Message(result=about))

    def wait(self) -> Request:
        return msgspec.json.decode(self._requests.get(), type=Request)

    def preview(self, previewer: Previewer) -> None:
        _send(self._answer_of(previewer))

    def _answer_of(self, previewer: Previewer) -> Message:
        if previewer.project.integrity == Integrity.EXPLORATORY:
            return Message(error=_UNCOUNTED)
        try:
            self._is_previewing = True
            answer = Message(result=msgspec.to_builtins(previewer.run()))
            self._is_previewing = False
        except _Cancelled:
            answer = Message(error="Cancelled. The experiment is still open.")
        except (Failure, OSError) as error:  # That is no reason to lose the edits.
            self._is_previewing = False
            answer = Message(error=printable(f"{error}\nThe experiment is still open."))
        return answer

    def _unfinished(self, project: Project) -> dict[str, Any] | None:
        """The last experiment, if it gave no verdict on a person's edits. Its client may never have heard of that."""
        recent = self._log.past(project.name).recent
        if not recent or recent[-1].status != Status.ERROR:
            return None
        edits = _edits(recent[-1])
        if not edits:
            return None
        return {"id": recent[-1].id, "edits": edits}

    def _cancel(self, _number: int, _frame: FrameType | None) -> None:
        if self._is_previewing:
            self._is_previewing = False
            raise _Cancelled

    def _read(self) -> None:
        """This runs in a thread, so that the server's end is noticed during a measurement too."""
        signal.pthread_sigmask(signal.SIG_BLOCK, signals.ENDING)
        with open(0, "rb", buffering=0, closefd=False) as requests:  # A buffer's lock would stall the exit.
            for request in requests:
                self._requests.put(request)
        os.kill(os.getpid(), signal.SIGTERM)


class _Relay:
    """A listener that passes progress on to the server."""

    def situation(self, situation: Situation) -> None:
        self.note(situation.detail)

    def heading(self, text: str) -> None:
        self.note(text)

    def note(self, text: str) -> None:
        if text:
            _send(Message(progress=printable(text)))

    def verdict(self, row: rows.Experiment) -> None:
        self.note(f"#{row.id} {row.status} ({row.reason})")


def _send(message: Message) -> None:
    data = msgspec.json.encode(message) + b"\n"
    with suppress(BrokenPipeError):
        while data:
            written = os.write(1, data)
            data = data[written:]


def _outcome(row: rows.Experiment) -> dict[str, Any]:
    fields = msgspec.structs.asdict(row)
    shown = {name: fields[name] for name in _SHOWN}
    return shown | {"evidence": wording.grounds(row), "edits": _edits(row)}


def _edits(row: rows.Experiment) -> str | None:
    path = saved_edits.find(row.project, row.id)
    if not path:
        return None
    return printable(str(path))
