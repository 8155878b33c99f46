"""Saying what a worker is doing, to `status` and to whoever is watching."""

import os
from typing import Protocol

from autoresearchd.base import live, locks
from autoresearchd.base.text import one_line
from autoresearchd.log import rows
from autoresearchd.log.situation import Situation, State


class Listener(Protocol):
    def situation(self, situation: Situation) -> None: ...

    def heading(self, text: str) -> None: ...

    def note(self, text: str) -> None: ...

    def verdict(self, row: rows.Experiment) -> None: ...


class Progress:
    def __init__(self, project: str, listener: Listener) -> None:
        self._live_name, self.listener = locks.of_project(project), listener
        self._standing: Situation | None = None
        self._obstacle = ""

    def stand(self, standing: Situation) -> None:
        if standing != self._standing:
            self._standing = standing
            live.write(self._live_name, pid=os.getpid(), state=standing.state, detail=standing.detail)
            self.listener.situation(standing)

    def phase(self, state: str, detail: str) -> None:
        self.stand(Situation(State(state), detail))

    def obstacle(self, text: str) -> None:
        """Say once, not at every retry, why held winners cannot land."""
        if text != self._obstacle:
            self._obstacle = text
            self.note(f"cannot land yet: {text}")

    def note(self, text: str) -> None:
        if line := one_line(text, 300):
            self.listener.note(line)
