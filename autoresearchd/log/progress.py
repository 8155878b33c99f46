"""Saying what a worker is doing, to `status` and to whoever is watching."""

import os
from typing import Protocol

from autoresearchd.base import live, locks
from autoresearchd.base.text import one_line
from autoresearchd.log import rows
from autoresearchd.log.situation import Situation, State


class Listener(Protocol):
    """Whoever is watching: a terminal, or an MCP client."""

    def situation(self, situation: Situation) -> None: ...

    def heading(self, text: str) -> None: ...

    def note(self, text: str) -> None: ...

    def verdict(self, row: rows.Experiment) -> None: ...


class Progress:
    def __init__(self, project: str, listener: Listener) -> None:
        self.listener = listener
        self._live_name = locks.of_project(project)
        self._situation: Situation | None = None
        self._obstacle = ""

    def show(self, situation: Situation) -> None:
        if situation == self._situation:
            return
        self._situation = situation
        live.write(self._live_name, pid=os.getpid(), state=situation.state, detail=situation.detail)
        self.listener.situation(situation)

    def editing(self, detail: str) -> None:
        self.show(Situation(State.EDITING, detail))

    def measuring(self, detail: str) -> None:
        self.show(Situation(State.MEASURING, detail))

    def note(self, text: str) -> None:
        if line := one_line(text, 300):
            self.listener.note(line)

    def obstacle(self, text: str) -> None:
        """Say why held winners cannot land: once, and not at every retry."""
        if text != self._obstacle:
            self._obstacle = text
            self.note(f"cannot land yet: {text}")
