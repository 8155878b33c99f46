"""Telling how a run of Claude Code ended, and what the user can do about it."""

from autoresearchd.agents.claude.events import Result
from autoresearchd.agents.claude.stream import Stream
from autoresearchd.agents.protocol import Ending
from autoresearchd.base.text import one_line
from autoresearchd.process import child
from autoresearchd.workspace.failure import last_lines

_LONGEST_ERROR = 400

# By the subtype of Claude Code's result.
_LIMITS = {
    "error_max_budget_usd": "the experiment's cap",
    "error_max_turns": "its limit of turns",
}

# By Claude Code's name for an error of the API.
_NEXT_STEPS = {
    "authentication_failed": "Log in with `claude auth login`, or set ANTHROPIC_API_KEY.",
    "billing_error": "Add credit in the Anthropic Console.",
}
_WAITED_OUT = ("rate_limit", "server_error")


def explain(stream: Stream, process: child.Result) -> tuple[Ending, str]:
    """Return the ending, and a message that says why unless the run finished."""
    if stream.overage:
        return Ending.RATE_LIMITED, "requests went on as paid overage, so the agent was stopped"
    if process.timed_out and not stream.lingering.was_stopped:
        return Ending.LIMIT, "the agent reached its time limit"
    result = stream.result
    if result is None:
        return Ending.FAILED, _describe_crash(process)
    if result.subtype in _LIMITS:
        return Ending.LIMIT, f"the agent reached {_LIMITS[result.subtype]}"
    if result.subtype == "success" and not result.is_error:
        return Ending.FINISHED, ""

    message = _describe_error(result)
    if stream.error in _NEXT_STEPS:
        return Ending.BLOCKED, f"{message} {_NEXT_STEPS[stream.error]}"
    if stream.error in _WAITED_OUT:
        return Ending.RATE_LIMITED, message
    return Ending.FAILED, message


def _describe_crash(process: child.Result) -> str:
    how = f"exited with {process.code}"
    if process.code < 0:
        how = f"was killed by signal {-process.code}"
    not_events = [line for line in process.output.split("\n") if not line.startswith('{"')]
    shown = last_lines("\n".join(not_events))
    return f"Claude Code {how} and gave no result\n{shown}".rstrip()


def _describe_error(result: Result) -> str:
    errors = " ".join(str(error) for error in result.errors)
    said = one_line(result.result or errors or result.subtype, _LONGEST_ERROR)
    return f"Claude Code: {said.rstrip('.')}."
