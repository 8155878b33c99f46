"""Showing that a command is still at work, and on what, however long one step of it takes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.live import Live
from rich.text import Text

from autoresearchd.base.text import one_line
from autoresearchd.log import rows
from autoresearchd.log.situation import Situation
from autoresearchd.views import style

_TICK_SECONDS = 1
_REPEAT_SECONDS = 15  # Off a terminal, of a step that goes on.


class Steps:
    """A listener that writes to stderr. Work that is over within a second shows no step at all.

    A terminal has one line with the step and a clock. Anything else gets a line for each step that a tick meets.
    """

    def __init__(self, *, in_place: bool = True) -> None:
        """Work that prints by itself must turn `in_place` off, and then gets whole lines on a terminal too."""
        self._screen = style.console(stderr=True)
        self._is_in_place = in_place and self._screen.is_interactive
        self._live = Live(console=self._screen, auto_refresh=False, transient=True)
        self._began = time.monotonic()
        self._step = ""
        self._printed_step = ""
        self._printed_at = self._began

    @contextmanager
    def showing(self) -> Iterator["Steps"]:
        is_over = threading.Event()
        ticker = threading.Thread(target=self._tick_until, args=[is_over], daemon=True)
        if self._is_in_place:
            self._live.start()
        try:
            ticker.start()
            yield self
        finally:
            is_over.set()
            ticker.join()
            with suppress(OSError):  # The terminal has gone.
                self._live.stop()

    def step(self, text: str) -> None:
        self._step = one_line(text)

    def situation(self, situation: Situation) -> None:
        self.step(situation.detail)

    def note(self, text: str) -> None:
        with suppress(OSError):
            self._screen.print(style.text(("  " + text, "dim")))

    def heading(self, text: str) -> None:
        self.note(text)

    def verdict(self, row: rows.Experiment) -> None:
        self.note(f"#{row.id} {row.status} ({row.reason})")

    def _tick_until(self, is_over: threading.Event) -> None:
        while not is_over.wait(_TICK_SECONDS):
            with suppress(OSError):
                self._show(self._step)

    def _show(self, step: str) -> None:
        if not step:
            return
        now = time.monotonic()
        if self._is_in_place:
            self._live.update(self._line(step, now), refresh=True)
        elif step != self._printed_step or now - self._printed_at >= _REPEAT_SECONDS:
            self._screen.print(self._line(step, now))
            self._printed_step = step
            self._printed_at = now

    def _line(self, step: str, now: float) -> Text:
        minutes, seconds = divmod(int(now - self._began), 60)
        return style.text((f"  {minutes}:{seconds:02d} ", "dim"), step)
