"""Observing whether a run computes or waits, and on how many cores.

Wall time less CPU time cannot tell: on a busy machine, most of that is time in the queue for a core. So the observer
looks every few milliseconds at how many of the run's threads want to run.
"""

import os
import time
from statistics import fmean

from autoresearchd.process import family
from autoresearchd.process.escort import Escort
from autoresearchd.stats.usage import Usage

_SHORTEST_PAUSE = 0.004
_PAUSE_PER_SECOND_RUN = 0.005  # A long run needs no more looks than a short one.
_PAUSE_PER_SECOND_LOOKING = 15  # So looking takes little of a core, however many threads there are.


class Observer(Escort):
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._wall = 0.0
        self._cpu = 0.0
        self._waited = 0.0
        self._busy_looks: list[int] = []  # The runnable threads at each look that found any.
        self._last_look = self._began
        self._pause = 0.0
        self._was_waiting = False

    def attend(self, pid: int) -> float:
        if not family.is_visible():
            return super().attend(pid)
        now = time.monotonic()
        due_in = self._last_look + self._pause - now
        if due_in > 0:
            return due_in
        self._look(pid, now)
        return self._pause

    def leave(self, wall_seconds: float, cpu_seconds: float) -> float:
        self._wall += wall_seconds
        self._cpu += cpu_seconds
        self._was_waiting = False
        return wall_seconds

    def usage(self) -> Usage | None:
        """How all the run's commands spent their time, if it had any.

        Without /proc, time in the queue counts as waiting.
        """
        if not self._wall:
            return None
        if family.is_visible():
            looks = self._busy_looks or [1]
            waited = self._waited
            cores = fmean(looks)
            parallel = fmean(runnable > 1 for runnable in looks)
        else:
            waited = max(self._wall - self._cpu, 0.0)
            cores = max(self._cpu / self._wall, 1.0)
            parallel = min(cores - 1, 1.0)
        figures = (self._wall, self._cpu, waited, cores, parallel)
        return Usage(*(round(figure, 6) for figure in figures))

    def _look(self, pid: int, now: float) -> None:
        cpu_before = time.thread_time()
        seen = family.of(pid)
        cost = time.thread_time() - cpu_before

        is_waiting = seen.threads > 0 and seen.runnable == 0
        if is_waiting and self._was_waiting:
            self._waited += now - self._last_look
        elif is_waiting:  # This look may have come late, so the time since the last one says little.
            self._waited += self._pause
        elif seen.runnable:
            self._busy_looks.append(min(seen.runnable, os.cpu_count() or 1))

        self._was_waiting = is_waiting
        self._last_look = now
        self._pause = max(
            _SHORTEST_PAUSE,
            _PAUSE_PER_SECOND_RUN * (now - self._began),
            _PAUSE_PER_SECOND_LOOKING * cost,
        )
