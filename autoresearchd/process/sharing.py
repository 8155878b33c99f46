"""Making two runs at the same time, taking turns so quickly that both meet the same machine.

They are pinned to one core, where the kernel makes them take turns. Where nothing can be pinned, signals do.
Either way, the one that ends first leaves its turns unused, so that the other's own clock goes on at the same rate.
"""

import os
import random
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from autoresearchd.base import signals, system
from autoresearchd.process import family
from autoresearchd.process.escort import Escort

_TURN_SECONDS = 0.01

T = TypeVar("T")


class Abandoned(Exception):
    """The other run has failed, so this one was cut short."""


def together(runs: Sequence[Callable[[Escort], T]], seconds: float) -> list[T]:
    """Make two runs that have as many commands each, and give up after `seconds`. If one raises, so does this."""
    first, second = runs
    # Raised amid the threads' own steps, Ended could leave a lock held, or one run waiting for the other for ever.
    with signals.deferred() as is_told_to_end, ThreadPoolExecutor(max_workers=1) as pool:
        meeting = _Meeting(seconds, is_told_to_end)
        first_escort, second_escort = _escorts(meeting)
        other = pool.submit(meeting.attend, second, second_escort)
        try:
            return [meeting.attend(first, first_escort), other.result()]
        except Abandoned:
            other.result()  # Its failure is the cause.
            raise


class _Meeting:
    """Two runs wait here for each other, before and after each command."""

    def __init__(self, seconds: float, is_told_to_end: Callable[[], bool]) -> None:
        self._is_told_to_end = is_told_to_end
        self._barrier = threading.Barrier(2)
        self._deadline = time.monotonic() + seconds

    def attend(self, run: Callable[[Escort], T], escort: Escort) -> T:
        try:
            return run(escort)
        except BaseException:
            self._barrier.abort()
            raise

    def wait(self) -> None:
        try:
            self._barrier.wait()
        except threading.BrokenBarrierError:
            raise Abandoned from None

    def is_over(self) -> bool:
        return self._barrier.broken or self._is_told_to_end() or time.monotonic() > self._deadline


class _Sharing(Escort):
    """A command counts as having taken its CPU time, since its wall time includes the other's turns."""

    is_alone = False

    def __init__(self, meeting: _Meeting, core: int | None = None) -> None:
        self._meeting = meeting
        self.core = core

    def join(self) -> None:
        self._meeting.wait()

    def gives_up(self) -> bool:
        return self._meeting.is_over()

    def leave(self, wall_seconds: float, cpu_seconds: float) -> float:
        self._meeting.wait()
        return cpu_seconds


class _TakingTurns(_Sharing):
    """Stops its command during every other turn. Both sides read whose turn it is from the clock."""

    def __init__(self, meeting: _Meeting, own_turn: int) -> None:
        super().__init__(meeting)
        self._own_turn = own_turn
        self._stopped: list[int] = []

    def attend(self, pid: int) -> float:
        turn, into_turn = divmod(time.monotonic(), _TURN_SECONDS)
        if turn % 2 == self._own_turn:
            _send(signal.SIGCONT, self._stopped)
            self._stopped = []
        elif not self._stopped:
            process_group = -pid
            self._stopped = [process_group, *family.of(pid).pids]  # The sandbox starts a group of its own.
            _send(signal.SIGSTOP, self._stopped)
        return _TURN_SECONDS - into_turn

    def leave(self, wall_seconds: float, cpu_seconds: float) -> float:
        self._stopped = []
        return super().leave(wall_seconds, cpu_seconds)


def _escorts(meeting: _Meeting) -> list[Escort]:
    core = _core_to_share()
    if core is None:
        return [_TakingTurns(meeting, own_turn=0), _TakingTurns(meeting, own_turn=1)]
    return [_Sharing(meeting, core), _Sharing(meeting, core)]


def _core_to_share() -> int | None:
    """Any that we may use, so that no pair depends on one core's neighbours. None if nothing can be pinned here."""
    if not system.THIS.can_pin:
        return None
    try:
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed)  # Some containers forbid this.
    except (OSError, AttributeError):
        return None
    return random.choice(sorted(allowed))


def _send(number: signal.Signals, targets: list[int]) -> None:
    for target in targets:
        with suppress(OSError):  # It has ended.
            os.kill(target, number)
