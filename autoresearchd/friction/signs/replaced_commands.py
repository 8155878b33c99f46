"""Finds a command that failed, and the one that Claude then ran in its place."""

from collections.abc import Iterator

from autoresearchd.friction.signs import commands
from autoresearchd.friction.signs.commands import Words
from autoresearchd.friction.transcript.exchanges import Call, Exchange, Outcome

_EDITING_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_CALLS_SEARCHED = 6


def find(exchange: Exchange) -> Iterator[tuple[Call, Call]]:
    calls = list(exchange.calls)
    for place, call in enumerate(calls):
        if call.tool != "Bash" or call.outcome not in (Outcome.FAILED, Outcome.MISUSED):
            continue
        later = calls[place + 1 :]
        worked = _replacement(call, later[:_CALLS_SEARCHED])
        if worked and not _works_after_all(call, later):
            yield call, worked


def _replacement(failed: Call, following: list[Call]) -> Call | None:
    failed_words = commands.first_words(failed.subject)
    if commands.only_looks(failed_words):
        return None
    for call in following:
        if call.tool in _EDITING_TOOLS:  # Then the code was at fault.
            return None
        if call.tool != "Bash" or call.outcome != Outcome.WORKED:
            continue
        words = commands.first_words(call.subject)
        if not commands.only_looks(words) and _stands_in(failed_words, words, failed.outcome):
            return call
    return None


def _stands_in(failed: Words, worked: Words, outcome: Outcome) -> bool:
    if commands.does_the_same(failed, worked):
        return True
    shared = commands.shared_length(failed, worked)
    if outcome != Outcome.MISUSED or shared == len(worked):
        return False
    if shared == 0:
        return not set(failed).isdisjoint(worked)
    is_path = "/" in worked[shared] or "." in worked[shared]
    return not is_path


def _works_after_all(failed: Call, later: list[Call]) -> bool:
    return any(call.subject == failed.subject and call.outcome == Outcome.WORKED for call in later)
