"""Turning a request to end into an exception, so that `finally` blocks run."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

ENDING = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


class Ended(BaseException):
    """The process was asked to end."""


def raise_on_end() -> None:
    for number in ENDING:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, _raise_once)
    sys.unraisablehook = _raise_again


@contextmanager
def deferred() -> Iterator[None]:
    """Finish a short step before acting on a request to end."""
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda got, _: caught.append(got)) for number in ENDING}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def _raise_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """If the signal came while a finalizer was running, Python has dropped the exception."""
    if unraisable.exc_type is Ended:
        signal.signal(signal.SIGALRM, _raise_once)
        signal.setitimer(signal.ITIMER_REAL, 0.001)
    else:
        sys.__unraisablehook__(unraisable)


def _raise_once(_number: int, _frame: FrameType | None) -> None:
    for number in ENDING:  # A second request must not cut the clean-up short. SIG_IGN would pass to children.
        signal.signal(number, lambda *_: None)
    raise Ended
