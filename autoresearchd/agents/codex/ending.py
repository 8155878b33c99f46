"""Telling how a run of Codex ended, and what the user can do about it."""

import re

from autoresearchd.agents.codex import login
from autoresearchd.agents.codex.stream import Stream
from autoresearchd.agents.protocol import Ending
from autoresearchd.base.text import one_line
from autoresearchd.process import child
from autoresearchd.workspace.failure import last_lines

_LONGEST_ERROR = 400

# A failed turn has no code, only words. These are matched at its start, where Codex's own words stand, so that a
# server's or a file's cannot be taken for them.
_STATUS = r"(?:unexpected status|exceeded retry limit, last status:) "
_NO_LOGIN = re.compile(rf"{_STATUS}401|Your access token could not be refreshed|Missing environment variable")
_NO_CREDIT = re.compile(rf"{_STATUS}402|Quota exceeded|To use Codex with your ChatGPT plan")
_RATE_LIMIT = re.compile(rf"{_STATUS}(?:429|5\d\d)|You.ve hit your usage limit")
_OVERLOAD = re.compile(r"Selected model is at capacity|We.re currently experiencing high demand")


def explain(stream: Stream, process: child.Result, *, was_capped: bool) -> tuple[Ending, str]:
    """Return the ending, and a message that says why unless the run finished."""
    if stream.completed:
        return Ending.FINISHED, ""
    if never_connected(stream, process):
        cause = one_line(stream.last_retry, _LONGEST_ERROR)
        return Ending.RATE_LIMITED, f"Codex got no answer before its time limit: {cause}"
    if was_capped:
        return Ending.LIMIT, "the agent reached the experiment's cap"
    if process.timed_out:
        return Ending.LIMIT, "the agent reached its time limit"
    if stream.failure is None:
        return Ending.FAILED, f"Codex exited with {process.code} and no result\n{last_lines(process.output)}"
    return _explain_failure(stream.failure)


def never_connected(stream: Stream, process: child.Result) -> bool:
    """Tell whether Codex spent all its time on retries. Without a network, it tries again for ever."""
    return process.timed_out and not stream.was_answered and bool(stream.last_retry)


def _explain_failure(failure: str) -> tuple[Ending, str]:
    message = f"Codex: {one_line(failure, _LONGEST_ERROR).rstrip('.')}."
    if _NO_LOGIN.match(failure):
        return Ending.BLOCKED, f"{message} {login.NEXT_STEP}"
    if _NO_CREDIT.match(failure):
        return Ending.BLOCKED, f"{message} Add credit to the account."
    if _RATE_LIMIT.match(failure) or _OVERLOAD.match(failure):
        return Ending.RATE_LIMITED, message
    return Ending.FAILED, message
