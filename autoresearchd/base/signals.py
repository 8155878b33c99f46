"""Turning a request to end into an exception, so that `finally` blocks run."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

ENDING = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)

_RAISE_AGAIN_SECONDS = 0.001


class Ended(BaseException):
    """The process was asked to end."""


def raise_on_end() -> None:
    """From now on, the first signal that asks this process to end raises Ended."""
    for number in ENDING:
        is_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not is_nohup:
            signal.signal(number, _raise_once)
    sys.unraisablehook = _raise_again


@contextmanager
def deferred() -> Iterator[Callable[[], bool]]:
    """Finish a short step before acting on a request to end. Yields a way to ask whether one has come."""
    caught: list[int] = []

    def remember(number: int, _frame: FrameType | None) -> None:
        caught.append(number)

    usual_handlers = {number: signal.signal(number, remember) for number in _heeded_here()}
    try:
        yield lambda: bool(caught)
    finally:
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def _heeded_here() -> list[signal.Signals]:
    """List the requests to end that could interrupt this thread. Only the main one gets any, or may set a handler."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in ENDING if signal.getsignal(number) != signal.SIG_IGN]


def _raise_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Raise Ended anew a moment later, if Python has dropped it because the signal came during a finalizer."""
    if unraisable.exc_type is Ended:
        signal.signal(signal.SIGALRM, _raise_once)
        signal.setitimer(signal.ITIMER_REAL, _RAISE_AGAIN_SECONDS)
    else:
        sys.__unraisablehook__(unraisable)


def _raise_once(_number: int, _frame: FrameType | None) -> None:
    for number in ENDING:  # A second request must not cut the clean-up short. SIG_IGN would pass to children.
        signal.signal(number, lambda *_: None)
    raise Ended
