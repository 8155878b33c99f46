"""The process that holds one open experiment for the MCP server, and speaks to it in lines of JSON.

The loop needs a main thread of its own, for signals. And a process apart can tidy up after a server that was killed.
"""

import os
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

import msgspec

from autoresearchd.base import signals
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import printable
from autoresearchd.log import rows, wording
from autoresearchd.log.progress import Listener
from autoresearchd.log.situation import Situation
from autoresearchd.loop import by_hand, preview
from autoresearchd.loop.attempt import Attempt
from autoresearchd.loop.job import Job
from autoresearchd.worker import saved_edits
from autoresearchd.workspace.worktrees import Worktree

CANCEL = signal.SIGINT  # Ends a preview, and nothing else. It is one that `signals.deferred` holds back.

_NEXT = (
    "Edit only inside `worktree`, as `prompt` says, except that you have no time limit and may ask the user. "
    "Call run_experiment for advice. End with log_experiment, in place of the JSON line, or with abandon_experiment."
)
_UNCOUNTED = (
    "Under `integrity: exploratory` every variant that is measured must be counted, and this run would not be. "
    "Submit the variant with log_experiment."
)


class Message(msgspec.Struct, omit_defaults=True):
    """Progress, or the one answer that each request gets. Starting the process is the first request."""

    progress: str = ""
    result: dict[str, Any] = {}
    error: str = ""
    is_last: bool = False


class _Cancelled(signals.Ended):
    pass


def main(job_for: Callable[[Listener], Job], *, takes_idea: bool) -> None:
    line = _Line()
    with suppress(signals.Ended):  # The server has gone, or no longer waits for an answer.
        line.listen()
        try:
            row = by_hand.conduct(job_for(line), line, takes_idea=takes_idea)
            _send(Message(result=_outcome(row), is_last=True))
        except (Failure, OSError) as error:
            _send(Message(error=printable(str(error)), is_last=True))


class _Line:
    """The loop's driver, and its listener."""

    def __init__(self) -> None:
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_previewing = False

    def listen(self) -> None:
        signals.raise_on_end()
        signal.signal(CANCEL, self._cancel)
        threading.Thread(target=self._read, daemon=True).start()

    def opened(self, attempt: Attempt, place: Worktree, prompt: str) -> None:
        about: dict[str, Any] = {"project": attempt.job.name, "id": attempt.number, "base": attempt.base}
        about["unfinished"] = _unfinished(attempt.job)
        _send(Message(result=about | {"worktree": printable(str(place.folder)), "next": _NEXT, "prompt": prompt}))

    def wait(self) -> by_hand.Request:
        return msgspec.json.decode(self._requests.get(), type=by_hand.Request)

    def preview(self, attempt: Attempt, place: Worktree) -> None:
        if attempt.job.project.integrity == "exploratory":
            return _send(Message(error=_UNCOUNTED))
        try:
            self._is_previewing = True
            answer = Message(result=msgspec.to_builtins(preview.of(attempt, place)))
            self._is_previewing = False
        except _Cancelled:
            answer = Message(error="Cancelled. The experiment is still open.")
        except (Failure, OSError) as error:  # No reason to lose the edits.
            self._is_previewing = False
            answer = Message(error=printable(f"{error}\nThe experiment is still open."))
        return _send(answer)

    def situation(self, situation: Situation) -> None:
        self.note(situation.detail)

    def heading(self, text: str) -> None:
        self.note(text)

    def note(self, text: str) -> None:
        if text:
            _send(Message(progress=printable(text)))

    def verdict(self, row: rows.Experiment) -> None:
        self.note(f"#{row.id} {row.status} ({row.reason})")

    def _cancel(self, _number: int, _frame: FrameType | None) -> None:
        if self._is_previewing:
            self._is_previewing = False
            raise _Cancelled

    def _read(self) -> None:
        """In a thread, so that the server's end is noticed during a measurement too."""
        signal.pthread_sigmask(signal.SIG_BLOCK, signals.ENDING)
        with open(0, "rb", buffering=0, closefd=False) as requests:  # A buffer's lock would stall the exit.
            for request in requests:
                self._requests.put(request)
        os.kill(os.getpid(), signal.SIGTERM)


def _send(message: Message) -> None:
    data = msgspec.json.encode(message) + b"\n"
    with suppress(BrokenPipeError):
        while data:
            data = data[os.write(1, data) :]


def _outcome(row: rows.Experiment) -> dict[str, Any]:
    shown = ("project", "id", "status", "reason", "detail", "metric", "files", "commit", "branch", "notes", "cost_usd")
    return {
        **{name: getattr(row, name) for name in shown},
        "evidence": wording.grounds(row),
        "edits": _edits(row),
    }


def _unfinished(job: Job) -> dict[str, Any] | None:
    """The last experiment, if it got no verdict on a person's edits. Its client may never have heard of that."""
    last = job.past.recent[-1] if job.past.recent else None
    return {"id": last.id, "edits": edits} if last and last.status == "error" and (edits := _edits(last)) else None


def _edits(row: rows.Experiment) -> str | None:
    return printable(str(path)) if (path := saved_edits.saved(row.project, row.id)) else None
