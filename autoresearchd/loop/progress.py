"""Saying what a worker is doing, to `status` and to whoever is watching."""

import os
from typing import Protocol

from autoresearchd.ledger import rows
from autoresearchd.ledger.standing import Standing
from autoresearchd.state import live, locks
from autoresearchd.state.text import one_line


class Listener(Protocol):
    def standing(self, standing: Standing) -> None: ...

    def heading(self, text: str) -> None: ...

    def note(self, text: str) -> None: ...

    def verdict(self, row: rows.Experiment) -> None: ...


class Progress:
    def __init__(self, project: str, listener: Listener) -> None:
        self._live_name, self.listener = locks.of_project(project), listener
        self._standing: Standing | None = None
        self._obstacle = ""

    def stand(self, standing: Standing) -> None:
        if standing != self._standing:
            self._standing = standing
            live.write(self._live_name, pid=os.getpid(), state=standing.state, detail=standing.detail)
            self.listener.standing(standing)

    def phase(self, state: str, detail: str) -> None:
        self.stand(Standing(state, detail))

    def obstacle(self, text: str) -> None:
        """Say once, not at every retry, why held winners cannot land."""
        if text != self._obstacle:
            self._obstacle = text
            self.note(f"cannot land yet: {text}")

    def note(self, text: str) -> None:
        if line := one_line(text, 300):
            self.listener.note(line)
