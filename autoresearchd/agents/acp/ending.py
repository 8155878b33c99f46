"""Telling how a run of an ACP agent ended, and what the user can do about it."""

import re

from autoresearchd.agents.acp.messages import Outcome, Stop
from autoresearchd.agents.protocol import Ending
from autoresearchd.base.text import one_line
from autoresearchd.process import child
from autoresearchd.workspace.failure import last_lines

EXAMPLES = "such as `opencode acp` or `gemini --acp`"

_LONGEST_ERROR = 400
_TIME_LIMIT = "the agent reached its time limit"
_CHECK_COMMAND = (
    f"`agent.command` must start it in ACP mode, {EXAMPLES}. If it has to write in a folder, add that to `writable`."
)

# The negative codes are the protocol's. Gemini CLI passes on the HTTP status, and 500 where it has none.
_NO_LOGIN_CODES = (-32000, 401, 403)
_NO_CREDIT_CODES = (402,)
_BUSY_CODES = (-32003, -32004, 429, 502, 503, 504, 529)

# OpenCode has one code for everything, and the provider's words.
_NO_LOGIN = re.compile(r"(invalid|incorrect) (x-)?api.key|api key (is )?(missing|not valid)", re.IGNORECASE)
_NO_CREDIT = re.compile(r"credit balance is too low|insufficient (credit|balance)|exceeded your current quota", re.I)
_BUSY = re.compile(r"rate.limit|too many requests|overloaded|(cannot|unable to) connect|fetch failed", re.IGNORECASE)


def explain(outcome: Outcome | None, process: child.Result) -> tuple[Ending, str]:
    """Return the ending, and a message that says why unless the run finished."""
    if outcome is None and process.timed_out:
        return Ending.LIMIT, _TIME_LIMIT
    if outcome is None:
        return Ending.FAILED, f"the link to the agent ended with {process.code}\n{last_lines(process.output)}"

    match outcome.stop:
        case Stop.FINISHED:
            return Ending.FINISHED, ""
        case Stop.CAP:
            return Ending.LIMIT, "the agent reached the experiment's cap"
        case Stop.INTERRUPTED if not outcome.was_answered:  # It retries in silence.
            return Ending.RATE_LIMITED, "the agent got no answer from its model before its time limit"
        case Stop.INTERRUPTED:
            return Ending.LIMIT, _TIME_LIMIT
        case Stop.OWN_LIMIT:
            return Ending.LIMIT, "the agent reached a limit of its own, of tokens or requests"
        case Stop.REFUSAL:
            return Ending.FAILED, "the model refused the task"
        case Stop.UNFIT:
            return Ending.BLOCKED, outcome.detail
        case Stop.SILENT:
            return Ending.FAILED, f"The agent did not open a session in time. {_CHECK_COMMAND}"
        case Stop.EXITED:
            return Ending.FAILED, _explain_exit(outcome, process)
        case Stop.ERROR:
            return _explain_error(outcome)


def _explain_exit(outcome: Outcome, process: child.Result) -> str:
    message = f"The agent exited with {outcome.code} and no result."
    if not outcome.was_answered:
        message += f" {_CHECK_COMMAND}"
    return f"{message}\n{last_lines(process.output)}".strip()


def _explain_error(outcome: Outcome) -> tuple[Ending, str]:
    message = f"{outcome.program or 'The agent'}: {one_line(outcome.detail, _LONGEST_ERROR).rstrip('.')}."
    if outcome.code in _BUSY_CODES:
        return Ending.RATE_LIMITED, message
    if outcome.code in _NO_LOGIN_CODES or _NO_LOGIN.search(outcome.detail):
        return Ending.BLOCKED, f"{message} Log in with that program, or set its API key."
    if outcome.code in _NO_CREDIT_CODES or _NO_CREDIT.search(outcome.detail):
        return Ending.BLOCKED, f"{message} Add credit to the account."
    if _BUSY.search(outcome.detail):
        return Ending.RATE_LIMITED, message
    return Ending.FAILED, message
